package transport

// Unattended returns the command line with which a login shell runs script as b.User, for a caller that
// can answer no prompt. It reports false if there may be one. Any line that the command adds to
// the script's output has key in it.
func (b Become) Unattended(script, key string) (line string, ok bool) {
	if b.User != "" && (b.Method != Sudo || b.Password != "") {
		return "", false
	}
	line, err := b.wrap(script, key)
	return line, err == nil
}
