package agent

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"

	"shevek/core/module"
	"shevek/core/system"
)

//go:embed warm.py
var warmScript string

// ExternalHost is what a process keeps for the modules that are not Shevek's: each one's content,
// so that it is sent once, and Pythons that have started. The zero value is ready.
type ExternalHost struct {
	mu       sync.Mutex
	contents map[string][]byte // by SHA-1
	idle     []*warmPython     // the longest idle first
}

const maxIdlePythons = 8

// Adopt has req use what is kept. A simulated node starts no real Python.
func (h *ExternalHost) Adopt(req *Request, node system.Node) {
	if req.Call.External == nil {
		return
	}
	external := *req.Call.External
	upload := *req.Call.Upload
	env := req.Env
	dir := req.Dir
	source := req.Call.Upload
	upload.Open = func() (io.ReadCloser, error) {
		content, err := h.content(source)
		return io.NopCloser(bytes.NewReader(content)), err
	}
	if _, real := node.(*system.OS); real {
		external.Warm = func(ctx context.Context, wrapper *module.Upload, params string) (system.Output, bool) {
			return h.run(ctx, pythonStart{external.Interpreter, dir, strings.Join(env, "\x00")}, wrapper, params)
		}
	}
	req.Call.External = &external
	req.Call.Upload = &upload
}

func (h *ExternalHost) content(up *module.Upload) (content []byte, err error) {
	h.mu.Lock()
	content, known := h.contents[up.SHA1]
	h.mu.Unlock()
	if known {
		return content, nil
	}
	if content, err = up.Bytes(); err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.contents == nil {
		h.contents = map[string][]byte{}
	}
	h.contents[up.SHA1] = content
	return content, nil
}

// run tries an idle Python, which may have gone stale, and then a new one.
func (h *ExternalHost) run(ctx context.Context, how pythonStart, wrapper *module.Upload, params string) (system.Output, bool) {
	for p, isNew := h.take(how), false; !isNew && ctx.Err() == nil; p = nil {
		isNew = p == nil
		if isNew {
			p = how.start(ctx)
			if p == nil {
				break
			}
		}
		out, started, sound := p.call(ctx, wrapper, params)
		if sound {
			h.keep(p)
		} else {
			p.stop()
		}
		if started {
			return out, true
		}
	}
	return system.Output{}, false
}

func (h *ExternalHost) take(how pythonStart) *warmPython {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, p := range slices.Backward(h.idle) {
		if p.how == how {
			h.idle = slices.Delete(h.idle, i, i+1)
			return p
		}
	}
	return nil
}

func (h *ExternalHost) keep(p *warmPython) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.idle = append(h.idle, p)
	if len(h.idle) > maxIdlePythons {
		go h.idle[0].stop()
		h.idle = h.idle[1:]
	}
}

// Close ends the Pythons.
func (h *ExternalHost) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	var stops sync.WaitGroup
	for _, p := range h.idle {
		stops.Go(p.stop)
	}
	stops.Wait()
	h.idle = nil
}

// pythonStart is all that a Python takes from its start.
type pythonStart struct{ interpreter, dir, env string }

// warmPython runs warm.py, and serves one call at a time.
type warmPython struct {
	how     pythonStart
	cmd     *exec.Cmd
	in      io.WriteCloser
	replies *json.Decoder
	has     map[string]bool // wrappers, by SHA-1
	folder  string          // its own, once it has said so
	unnote  func()
}

// start returns nil if it cannot.
func (how pythonStart) start(ctx context.Context) *warmPython {
	cmd := exec.Command("/bin/sh", "-c", "exec "+how.interpreter+` -c "$0"`, warmScript)
	cmd.Dir = how.dir
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Env = system.MergeEnv(os.Environ(), strings.FieldsFunc(how.env, func(r rune) bool { return r == 0 }))
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if inErr != nil || outErr != nil || cmd.Start() != nil {
		return nil
	}
	lines := bufio.NewReader(out)
	p := &warmPython{how: how, cmd: cmd, in: in, replies: json.NewDecoder(lines), has: map[string]bool{}}
	defer context.AfterFunc(ctx, p.terminate)()
	for { // a wrapper around Python may print first
		line, err := lines.ReadString('\n')
		if err != nil {
			p.stop()
			return nil
		}
		if folder, ready := strings.CutPrefix(line, "SHEVEK-READY "); ready {
			p.folder = strings.TrimSuffix(folder, "\n")
			p.unnote = system.NoteFor(cmd.Process.Pid, p.folder)
			return p
		}
	}
}

func (p *warmPython) terminate() { _ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGTERM) }

// call reports whether the module may have run, and whether p can take another.
func (p *warmPython) call(ctx context.Context, wrapper *module.Upload, params string) (out system.Output, started, sound bool) {
	request := struct {
		ID      string `json:"id"`
		Params  string `json:"params"`
		Wrapper string `json:"wrapper"`
	}{ID: wrapper.SHA1, Params: params}
	if !p.has[request.ID] {
		content, err := wrapper.Bytes()
		if err != nil {
			return out, false, true
		}
		request.Wrapper = string(content)
		p.has[request.ID] = true
	}
	stop := context.AfterFunc(ctx, func() {
		if !errors.Is(context.Cause(ctx), system.ErrDisconnected) { // else it finishes, and removes its own files
			p.terminate()
		}
	})
	defer stop()
	_ = json.NewEncoder(p.in).Encode(request) // if it has ended, its output has too
	err := p.replies.Decode(&struct{}{})
	if errors.Is(err, io.EOF) { // it says so before it runs anything
		return out, false, false
	}
	var reply struct {
		Code           int
		Stdout, Stderr []byte
	}
	if err != nil || p.replies.Decode(&reply) != nil {
		return system.Output{Code: 1, Stderr: []byte("The Python that ran the module was ended.")}, true, false
	}
	return system.Output{Code: reply.Code, Stdout: reply.Stdout, Stderr: reply.Stderr}, true, stop()
}

// stop also removes the folder of a Python that was killed.
func (p *warmPython) stop() {
	_ = p.in.Close()
	_ = p.cmd.Wait()
	if p.folder != "" && os.RemoveAll(p.folder) == nil {
		p.unnote()
	}
}
