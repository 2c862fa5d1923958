package transport

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// ErrNotAhead means that a login must wait for the task that needs it.
var ErrNotAhead = errors.New("this login cannot be made ahead of need")

// ConnectAhead is Connect for a host whose turn has yet to come. Unless a connection has been kept, or
// it is sure that the login takes a key, asks nobody anything and is made by our own client, it does
// not touch the host, and gives ErrNotAhead.
func (c *Client) ConnectAhead(ctx context.Context, t Target) (Conn, error) {
	opts, err := c.resolveAs(ctx, t, true)
	if err != nil {
		return nil, ErrNotAhead
	}
	if c.isUnattended(ctx, opts) {
		return c.connect(ctx, opts)
	}
	if opts.keeps() {
		c.locate(ctx, opts)
		if conn := c.takeKept(ctx, opts); conn != nil {
			return conn, nil
		}
	}
	return nil, ErrNotAhead
}

func (c *Client) isUnattended(ctx context.Context, opts *options) bool {
	canAsk := c.Ask != nil || c.getenv("SSH_ASKPASS") != ""
	if opts.needsOpenSSH != "" || c.noAhead.Load() || opts.controlPath != "" && opts.hasMaster() || opts.proxyCommand != "" && canAsk {
		return false
	}
	if opts.proxyJump != "" && !c.jumpIsOpen(ctx, opts) {
		return false
	}
	if slices.Contains(opts.methods, passwordMethod) || slices.Contains(opts.methods, interactiveMethod) ||
		slices.Contains(opts.methods, gssapiMethod) && c.hadTicket.get("", func(string) bool { return c.hasTicket() }) {
		return false
	}
	return c.keysAreReady(opts) && !c.hostKeyCheck(opts).mayAsk()
}

func (c *Client) jumpIsOpen(ctx context.Context, opts *options) bool {
	jump, err := c.resolveJump(ctx, opts)
	return err == nil && c.jumps.get(jump).isOpen()
}

// keysAreReady reports whether no key needs a passphrase, a touch or OpenSSH.
func (c *Client) keysAreReady(opts *options) bool {
	held := c.agentKeys(opts.agent)
	for _, signer := range held {
		if strings.HasPrefix(signer.PublicKey().Type(), "sk-") {
			return false
		}
	}
	for _, path := range opts.identities {
		file := c.key(strings.TrimSuffix(path, "-cert.pub"))
		_, err := file.unlock(nil)
		if (errors.Is(err, errNoPassphrase) || errors.Is(err, errKeyNeedsOpenSSH)) && !holds(held, file.public) {
			return false
		}
	}
	return true
}

// mayAsk reports whether the user could be asked about the host's key.
func (h *hostKeyCheck) mayAsk() bool {
	return h.opts.strict == "ask" && !h.opts.batch && h.client.Confirm != nil &&
		!slices.ContainsFunc(h.onFile, func(k *knownKey) bool { return k.marker == "" })
}
