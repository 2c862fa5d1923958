package inside

import (
	"encoding/binary"
	"os"

	gossh "golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"

	"shevek/core/system"
)

// terminalRequest is the payload of RFC 4254, section 6.2.
type terminalRequest struct {
	Term                         string
	Columns, Rows, Width, Height uint32
	Modes                        []byte
}

// open returns the two ends of a terminal that is as the client asked.
func (r terminalRequest) open() (ours, theirs *os.File, err error) {
	if ours, theirs, err = system.OpenTerminal(); err != nil {
		return nil, nil, err
	}
	fd := int(theirs.Fd())
	settings, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	if err != nil {
		return ours, theirs, err
	}
	settings.Lflag |= unix.ECHO
	flags := map[byte]struct {
		set *uint32
		bit uint32
	}{
		gossh.ECHO: {&settings.Lflag, unix.ECHO}, gossh.ICANON: {&settings.Lflag, unix.ICANON}, gossh.ISIG: {&settings.Lflag, unix.ISIG},
		gossh.IEXTEN: {&settings.Lflag, unix.IEXTEN}, gossh.ICRNL: {&settings.Iflag, unix.ICRNL}, gossh.INLCR: {&settings.Iflag, unix.INLCR},
		gossh.IGNCR: {&settings.Iflag, unix.IGNCR}, gossh.ISTRIP: {&settings.Iflag, unix.ISTRIP}, gossh.IXON: {&settings.Iflag, unix.IXON},
		gossh.IXOFF: {&settings.Iflag, unix.IXOFF}, gossh.OPOST: {&settings.Oflag, unix.OPOST}, gossh.ONLCR: {&settings.Oflag, unix.ONLCR},
	}
	for modes := r.Modes; len(modes) >= 5 && modes[0] != 0; modes = modes[5:] {
		switch flag, known := flags[modes[0]]; {
		case !known:
		case binary.BigEndian.Uint32(modes[1:]) == 0:
			*flag.set &^= flag.bit
		default:
			*flag.set |= flag.bit
		}
	}
	if r.Columns > 0 {
		setSize(ours, r.Columns, r.Rows)
	}
	return ours, theirs, unix.IoctlSetTermios(fd, unix.TCSETS, settings)
}

// resize takes the payload of RFC 4254, section 6.7.
func resize(terminal *os.File, payload []byte) {
	var size struct{ Columns, Rows, Width, Height uint32 }
	if gossh.Unmarshal(payload, &size) == nil {
		setSize(terminal, size.Columns, size.Rows)
	}
}

// setSize does nothing to a terminal that has been closed.
func setSize(terminal *os.File, columns, rows uint32) {
	if raw, err := terminal.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(columns), Row: uint16(rows)})
		})
	}
}
