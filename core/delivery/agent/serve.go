package agent

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"shevek/core/payload"
	"shevek/core/system"
	"shevek/core/system/observe"
)

// Serve is the agent: what `shevek agent ARG` does on a node. It prints
// ARG, then answers requests from in on node until in ends or ctx does, and hangs up
// on the calls that are still running. With --check it only shows that it can run, and with
// --job it runs one async job.
func Serve(ctx context.Context, args []string, in io.Reader, out io.Writer, node system.Node) error {
	if len(args) != 1 {
		return errors.New("the agent is started by shevek itself, on a node")
	}
	switch args[0] {
	case "--check":
		return nil
	case jobArgument:
		return serveJob(ctx, in, out, node)
	}
	if _, err := fmt.Fprintln(out, args[0]); err != nil {
		return err
	}
	calls, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	s := &server{node: node, out: frameWriter{w: out, limit: system.MaxReply}, jobs: map[uint32]*job{}, early: newEarlyCalls()}
	ended := make(chan error, 1)
	go func() { ended <- s.receive(calls, bufio.NewReader(in)) }()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
	}
	s.mu.Lock()
	cancel(system.ErrDisconnected) // under the lock, so that no job starts from here on
	s.mu.Unlock()
	s.running.Wait()
	s.external.Close()
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

type server struct {
	node     system.Node
	out      frameWriter
	running  sync.WaitGroup
	external ExternalHost
	session  observe.Session
	early    *earlyCalls

	mu   sync.Mutex
	jobs map[uint32]*job
}

type job struct {
	cancel  context.CancelFunc
	proceed chan struct{}
	upload  *io.PipeWriter // while the module is reading its upload
}

func (s *server) receive(ctx context.Context, in *bufio.Reader) error {
	for spare := []byte(nil); ; {
		f, err := readFrame(in, spare, maxRequest)
		if err != nil {
			return err
		}
		spare = nil
		if f.kind == frameData { // only these are done with before the next is read
			spare = f.payload
		}
		if f.kind == frameLog {
			s.log(f)
			continue
		}
		var upload *io.PipeWriter
		s.mu.Lock()
		switch j := s.jobs[f.id]; {
		case f.kind == frameCall && ctx.Err() == nil:
			s.start(ctx, f)
		case f.kind == frameBatch && ctx.Err() == nil:
			s.startBatch(ctx, f)
		case j == nil:
		case f.kind == frameCancel:
			j.cancel()
		case f.kind == frameProceed:
			offer(j.proceed, struct{}{})
		default:
			upload = j.upload
		}
		s.mu.Unlock()
		switch {
		case upload == nil:
		case f.kind == frameData:
			_, _ = upload.Write(f.payload) // fails when the module has stopped reading
		case len(f.payload) > 0:
			upload.CloseWithError(errors.New(string(f.payload)))
		default:
			_ = upload.Close()
		}
	}
}

func (s *server) log(f frame) {
	if req, err := decodeRequest(f.payload, nil); err == nil && req.Call.Log != nil {
		s.node.Log(*req.Call.Log)
	}
}

// start runs a request. s.mu must be held.
func (s *server) start(ctx context.Context, f frame) {
	ctx, cancel := context.WithCancel(ctx)
	j := s.addJob(f.id, cancel)
	s.running.Go(func() {
		stopBeats := s.startBeats(ctx, f.id)
		r, err := s.run(ctx, f, j, nil)
		stopBeats()
		cancel()
		s.removeJobs(f.id, 1)
		s.reply(f.id, r, err)
	})
}

// addJob needs s.mu to be held.
func (s *server) addJob(id uint32, cancel context.CancelFunc) *job {
	s.jobs[id] = &job{cancel: cancel, proceed: make(chan struct{}, 1)}
	return s.jobs[id]
}

func (s *server) removeJobs(first uint32, count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range uint32(count) {
		delete(s.jobs, first+i)
	}
}

func (s *server) reply(id uint32, r Reply, err error) {
	var message []byte
	if err == nil {
		message, err = encodeReply(r)
	}
	if len(message) > system.MaxReply {
		err = system.ErrFlood
	}
	if err == nil {
		err = s.out.send(frameReply, id, message)
	}
	if err != nil {
		_ = s.out.send(frameError, id, []byte(err.Error())) // if this fails too, nobody is listening
	}
}

// startBeats returns what keeps them from starting. Once they have, they go on until ctx ends.
func (s *server) startBeats(ctx context.Context, id uint32) (stop func() bool) {
	return time.AfterFunc(beatInterval, func() { s.beat(ctx, id) }).Stop
}

func (s *server) beat(ctx context.Context, id uint32) {
	for s.out.send(frameBeat, id, nil) == nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(beatInterval):
		}
	}
}

// run answers a request. batch is nil for one that has come by itself.
func (s *server) run(ctx context.Context, f frame, j *job, batch *batchRun) (_ Reply, err error) {
	ctx, cancel := context.WithCancel(ctx) // which ends an upload that the module has left open
	defer cancel()
	defer func() { // one module's fault must not end the other calls
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	req, err := decodeRequest(f.payload, func(files []int) (io.ReadCloser, error) { return s.pull(ctx, f.id, j, files) })
	if err == nil {
		err = s.readStaged(ctx, &req)
	}
	if err != nil {
		return Reply{}, err
	}
	s.external.Adopt(&req, s.node)
	req.Session = &s.session
	req.Call.Download = downloadWriter{&s.out, f.id}
	if req.watched {
		req.Call.Watch = func(stream system.Stream, data []byte) {
			_ = s.out.send(frameOutput, f.id, append([]byte{byte(stream)}, data...)) // the reply will fail too
		}
	}
	if req.asks {
		req.BeforeChange = func() {
			_ = s.out.send(frameAsk, f.id, nil) // a broken stream ends ctx
			select {
			case <-j.proceed:
			case <-ctx.Done():
			}
		}
	}
	if batch != nil {
		req.BeforeChange = batch.beforeChange(ctx, req.BeforeChange)
	}
	return s.early.around(ctx, req, func(ctx context.Context, req Request) (Reply, error) { return Answer(ctx, s.node, req) })
}

// readStaged completes a request from the files that it names.
func (s *server) readStaged(ctx context.Context, req *Request) error {
	sys := s.node.System(system.Context{})
	if req.Source != "" {
		req.Call.Upload = (&payload.Source{Path: req.Source, Upload: req.Call.Upload}).On(ctx, sys)
		req.Source = ""
	}
	if req.Wrapper == "" {
		return nil
	}
	found, err := sys.Read(ctx, system.Query{Paths: []system.PathQuery{{Path: req.Wrapper, Content: true, MaxContent: payload.MaxSize}}})
	if err != nil {
		return err
	}
	load, err := payload.Parse(found.Paths[0].Data)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", req.Wrapper, err)
	}
	req.Call.Args = load.Args
	req.Env = load.Env
	req.Wrapper = ""
	return nil
}

// downloadWriter sends what a module writes to the controller.
type downloadWriter struct {
	out *frameWriter
	id  uint32
}

func (d downloadWriter) Write(p []byte) (int, error) { return len(p), d.out.send(frameFetch, d.id, p) }

// pull asks the controller for a request's upload, or for some files of its tree.
func (s *server) pull(ctx context.Context, id uint32, j *job, files []int) (io.ReadCloser, error) {
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	s.mu.Lock()
	j.upload = w
	s.mu.Unlock()
	return drainOnClose{r}, s.out.send(framePull, id, encodePull(files))
}

// drainOnClose reads an upload to its end, so that the rest of it is not taken for
// the start of a second reading.
type drainOnClose struct{ io.Reader }

func (d drainOnClose) Close() error {
	_, err := io.Copy(io.Discard, d.Reader)
	return err
}
