package delivery

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/pkg/sftp"

	"shevek/core/python/shlex"
	"shevek/core/transport"
)

// transfer is a file on its way to a node.
type transfer struct {
	label, path string
	size        int64
	open        func() (io.ReadCloser, error)
}

// put tries the ways that ssh_transfer_method allows, in turn.
func (c *payloadCall) put(ctx context.Context, file transfer) (err error) {
	t := c.target
	c.pool.Notice(t.Name, noticeTrace, "PUT "+file.label+" TO "+file.path)
	methods := []string{t.Staging.Transfer}
	if !t.Place.IsSSH() {
		methods = []string{"piped"}
	} else if t.Staging.Transfer == "smart" {
		methods = []string{"sftp", "scp", "piped"}
	}
	for _, method := range methods {
		err = c.putBy(ctx, method, file)
		if err == nil || transport.IsUnreachable(unreachable(err)) || ctx.Err() != nil {
			return err
		}
		if len(methods) > 1 {
			c.warn(ctx, fmt.Sprintf("%s transfer mechanism failed on [%s]. Use -vvv to see why.", method, t.Place.SSH.Host))
			c.pool.Notice(t.Name, noticeTrace, method+": "+err.Error())
		}
	}
	return fmt.Errorf("failed to transfer file to %s: %w", file.path, err)
}

func (c *payloadCall) putBy(ctx context.Context, method string, file transfer) error {
	content, err := file.open()
	if err != nil {
		return err
	}
	defer content.Close()
	var out RawOutput
	switch {
	case method == "piped":
		out, err = c.feed(ctx, transport.Exec{Command: "umask 77 && dd of=" + shlex.Quote(file.path) + " bs=65536"}, content)
	case method == "scp" && c.target.Staging.LegacySCP:
		head := fmt.Sprintf("C0600 %d %s\n", file.size, path.Base(file.path))
		out, err = c.feed(ctx, transport.Exec{Command: "scp -t " + shlex.Quote(file.path)}, io.MultiReader(strings.NewReader(head), content, strings.NewReader("\x00")))
		out.Stderr += strings.Trim(out.Stdout, "\x00\x01\x02")
	default: // OpenSSH's scp speaks SFTP too
		return c.putBySFTP(ctx, file.path, content)
	}
	if err == nil && out.Status != 0 {
		err = errors.New(strings.TrimSpace(out.Stderr))
	}
	return err
}

func (c *payloadCall) putBySFTP(ctx context.Context, path string, content io.Reader) error {
	return c.withSFTP(ctx, func(client *sftp.Client) error {
		file, err := client.Create(path)
		if err != nil {
			return err
		}
		_, err = file.ReadFromWithConcurrency(content, 0)
		return errors.Join(err, file.Chmod(0o600), file.Close())
	})
}

func (c *payloadCall) withSFTP(ctx context.Context, use func(*sftp.Client) error) error {
	process, done, err := c.borrow(ctx, c.target, func(conn transport.Conn) (*transport.Process, error) { return conn.Subsystem(ctx, "sftp") })
	if err != nil {
		return err
	}
	defer done()
	defer context.AfterFunc(ctx, process.Close)()
	go func() { _, _ = io.Copy(io.Discard, process.Stderr) }()
	client, err := sftp.NewClientPipe(process.Stdout, process.Stdin, sftp.UseConcurrentWrites(true))
	if err != nil {
		return err
	}
	defer client.Close() // waits for the server's end, so that there is room for the next session
	return use(client)
}
