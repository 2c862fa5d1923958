package transport

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/crypto/ssh"
)

// lease is the keeper's end of a link.
type lease struct {
	keeper   *keeper
	socket   *net.UnixConn
	link     sshPeer
	ctx      context.Context // ends with the link
	returned chan struct{}   // closed once the connection is free again

	files  []*os.File // that came with the link, until they are a stream
	stream net.Conn   // for which room is reserved, until the login

	conn     atomic.Pointer[heldConn]
	earlier  <-chan struct{} // the cleared of the borrower before, or nil
	channels sync.RWMutex    // each open channel holds it for reading
}

// serveLink serves a command until it closes the link, or is killed.
func (k *keeper) serveLink(socket *net.UnixConn) {
	defer socket.Close()
	if checkPeer(socket) != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	l := &lease{keeper: k, socket: socket, ctx: ctx, returned: make(chan struct{})}
	defer l.closeUnused()
	var err error
	if l.files, err = receiveFiles(socket); err != nil {
		return
	}
	if l.link, err = newLink(socket); err != nil {
		return
	}
	go func() {
		for request := range l.link.channels {
			l.channels.RLock()
			go func() {
				defer l.channels.RUnlock()
				l.passToHost(request)
			}()
		}
		cancel()
	}()
	for request := range l.link.requests {
		l.serve(request)
	}
	<-ctx.Done()
	if h := l.conn.Load(); h != nil {
		k.takeBack(h, l.channelsClosed(), l.returned)
	}
}

func (l *lease) closeUnused() {
	for _, file := range l.files {
		_ = file.Close()
	}
	if l.stream != nil {
		_ = l.stream.Close()
		l.keeper.vacate()
	}
}

func (l *lease) channelsClosed() <-chan struct{} {
	return finished(func() {
		l.channels.Lock()
		defer l.channels.Unlock()
	})
}

// serve leaves each failure to the command, which is given it.
func (l *lease) serve(request *ssh.Request) {
	h := l.conn.Load()
	switch {
	case request.Type == endRequest:
		_ = respond(request, l.keeper.end)
	case request.Type == pingRequest && h != nil:
		go func() {
			if h.ping() == nil { // otherwise the link is about to close
				_ = request.Reply(false, nil)
			}
		}()
	case request.Type == keepRequest && h != nil:
		_ = respond(request, func(terms keepTerms) (nothing, error) {
			l.keeper.keep(h, terms)
			return nil, nil
		})
	case request.Type == takeRequest:
		_ = respond(request, l.take)
	case request.Type == reserveRequest:
		_ = respond(request, l.reserve)
	case request.Type == logInRequest && l.stream != nil:
		_ = respond(request, l.logIn)
	case request.Type == adoptRequest:
		_ = respond(request, l.adopt)
	default:
		_ = request.Reply(false, nil)
	}
}

func (l *lease) take(id keptID) (keptReply, error) {
	h := l.keeper.lend(id, l)
	if h == nil {
		return keptReply{}, nil
	}
	l.use(h)
	return keptReply{Found: true, ForwardsAgent: h.terms.ForwardsAgent}, nil
}

// use has the link end with the connection, once the command has been given what the host said last.
func (l *lease) use(h *heldConn) {
	l.conn.Store(h)
	go func() {
		select {
		case <-h.ended:
			within(drainLimit, l.channelsClosed())
			_ = l.link.Close()
		case <-l.ctx.Done():
		}
	}()
}

func (l *lease) reserve(route loginRoute) (_ nothing, err error) {
	if err := l.keeper.reserve(); err != nil {
		return nil, err
	}
	if l.stream, err = l.streamOf(route); err != nil {
		l.keeper.vacate()
	}
	return nil, err
}

func (l *lease) streamOf(route loginRoute) (net.Conn, error) {
	files := l.files
	l.files = nil
	switch len(files) {
	case 0:
		return l.keeper.takeTunnel(route.Tunnel)
	case 1:
		defer files[0].Close()
		socket, err := net.FileConn(files[0])
		if tcp, ok := socket.(*net.TCPConn); ok {
			_ = tcp.SetKeepAlive(route.KeepAlive) // FileConn has turned it on
		}
		return withQuickAck(socket), err
	}
	proxy, _ := os.FindProcess(route.Proxy) // which cannot fail on Unix
	return &tunnel{Reader: files[0], Writer: files[1], close: sync.OnceValue(func() error {
		_ = proxy.Signal(syscall.SIGHUP) // it may have ended
		return errors.Join(proxy.Release(), files[0].Close(), files[1].Close())
	})}, nil
}

func (l *lease) logIn(n negotiation) (*loginFailure, error) {
	stream := l.stream
	defer context.AfterFunc(l.ctx, func() { _ = stream.Close() })()
	d := &remoteDecider{}
	d.link.Store(&l.link)
	defer d.link.Store(nil)
	peer, err := n.run(stream, d)
	if err != nil {
		return describeFailure(err), nil
	}
	l.stream = nil
	l.use(l.keeper.hold(peer, l, pingServer, func() {}))
	return nil, nil
}

// adopt becomes the client of an OpenSSH master, which then stays for as long as that lasts.
func (l *lease) adopt(dir string) (nothing, error) {
	master := &sshProgram{dir: dir}
	if err := l.keeper.reserve(); err != nil {
		return nil, err
	}
	stream, err := net.Dial("unix", master.socket())
	var peer sshPeer
	if err == nil {
		peer, err = joinStream(stream)
	}
	if err != nil {
		l.keeper.vacate()
		return nil, err
	}
	l.use(l.keeper.hold(peer, l, pingThroughMaster, master.release))
	return nil, nil
}

// passToHost opens on the host the channel that the command asks for, and returns when it has closed.
func (l *lease) passToHost(request ssh.NewChannel) {
	h := l.conn.Load()
	if h == nil {
		_ = request.Reject(ssh.Prohibited, "the link has no connection")
		return
	}
	kind := request.ChannelType()
	data := request.ExtraData()
	var onward tunnelSpec
	if kind == tunnelChannel && json.Unmarshal(data, &onward) == nil {
		kind = "direct-tcpip"
		data = ssh.Marshal(onward.Route)
	}
	far, err := l.openOnHost(h, kind, data)
	if refuse(request, err) {
		return
	} else if err != nil {
		_ = h.Close() // and so the link, where a refusal would say that the host is there
		return
	}
	if onward.Token != "" {
		l.keeper.offerTunnel(onward.Token, h, far, request)
		return
	}
	accept(request, func(near endpoint) { joinChannels(near, far, kind == "session") }, far)
}

// openOnHost asks again if the last command's sessions may have been in the way.
func (l *lease) openOnHost(h *heldConn, kind string, data []byte) (endpoint, error) {
	wasClear := true
	if l.earlier != nil {
		select {
		case <-l.earlier:
		default:
			wasClear = false
		}
	}
	channel, requests, err := h.OpenChannel(kind, data)
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused && !wasClear && within(drainLimit, l.earlier) {
		channel, requests, err = h.OpenChannel(kind, data)
	}
	return endpoint{channel, requests}, err
}

// passFromHost offers the command a channel that the host has opened, as it does for ssh-agent.
func (l *lease) passFromHost(request ssh.NewChannel) {
	channel, requests, err := l.link.OpenChannel(request.ChannelType(), request.ExtraData())
	if err != nil {
		_ = request.Reject(ssh.Prohibited, "the command does not take it")
		return
	}
	near := endpoint{channel, requests}
	accept(request, func(far endpoint) { joinChannels(near, far, false) }, near)
}

// refuse passes on err, and reports that it did, if that is a refusal to open a channel.
func refuse(request ssh.NewChannel, err error) bool {
	refused, ok := errors.AsType[*ssh.OpenChannelError](err)
	if ok {
		_ = request.Reject(refused.Reason, refused.Message)
	}
	return ok
}

// accept gives use the channel of a request, or closes its counterpart if whoever asked has gone.
func accept(request ssh.NewChannel, use func(endpoint), counterpart endpoint) {
	channel, requests, err := request.Accept()
	if err != nil {
		_ = counterpart.Close()
		ssh.DiscardRequests(counterpart.requests)
		return
	}
	use(endpoint{channel, requests})
}

// offerTunnel holds a channel of a jump host for a login, until the command closes the one that it asked for.
func (k *keeper) offerTunnel(token string, jump *heldConn, far endpoint, request ssh.NewChannel) {
	go ssh.DiscardRequests(far.requests)
	k.change(jump, func() {
		jump.riders++
		k.tunnels[token] = &tunnel{Reader: far, Writer: far, close: sync.OnceValue(func() error {
			defer k.change(jump, func() { jump.riders-- })
			return far.Close()
		})}
	})
	if channel, requests, err := request.Accept(); err == nil {
		<-requests // a closeRequest, or their end
		_ = channel.Close()
	}
	if unused, err := k.takeTunnel(token); err == nil {
		_ = unused.Close()
	}
}

func (k *keeper) takeTunnel(token string) (net.Conn, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	found := k.tunnels[token]
	if found == nil {
		return nil, errors.New("its jump host is held elsewhere")
	}
	delete(k.tunnels, token)
	return found, nil
}
