package bridge

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"shevek/core/value"
)

// worker serves one call at a time, in lines of JSON. Shevek sends {op, args, dirs}. The worker
// sends any number of {say}, of {secrets} and of {ask}, each of which gets {result} or {error}, and ends with
// {result} or {error} itself.
type worker struct {
	conn *net.UnixConn
	in   *bufio.Reader
	keys value.Decrypter
	pid  int // also of its process group

	inTask bool // it may have a child that serves the filters and tests of task
	task   int64
	owner  **worker // the kept of its latest request
}

const noTask = -1

func greet(conn *net.UnixConn) (*worker, error) {
	w := &worker{conn: conn, in: bufio.NewReaderSize(conn, 64<<10)}
	hello, err := w.receive(time.Minute)
	pid, _ := value.Field[value.Int](hello, "pid").Int64()
	w.pid = int(pid)
	if err == nil && pid <= 1 {
		err = errors.New("a worker did not name itself")
	}
	return w, err
}

func (w *worker) kill() {
	_ = syscall.Kill(-w.pid, syscall.SIGKILL)
	_ = w.conn.Close() // it may have ended
}

func (w *worker) send(message *value.Map) error {
	line, err := value.JSON{ASCII: true}.Append(nil, encode(message))
	if err == nil {
		_, err = w.conn.Write(append(line, '\n'))
	}
	return err
}

func (w *worker) receive(limit time.Duration) (*value.Map, error) {
	var deadline time.Time
	if limit > 0 {
		deadline = time.Now().Add(limit)
	}
	_ = w.conn.SetReadDeadline(deadline) // reading says if it is closed
	line, err := w.in.ReadString('\n')
	if err != nil {
		return nil, err
	}
	parsed, err := value.ParseJSON(line)
	message, _ := decode(parsed, w.keys).(*value.Map)
	return message, err
}

// Failure is an exception that a plugin has raised.
type Failure struct {
	Message   string
	Traceback string
	Remedy    string
}

func (f *Failure) Error() string { return f.Message }

// explained returns err with the remedy of the Failure in it, if that has one.
func explained(err error) error {
	if f, ok := errors.AsType[*Failure](err); ok && f.Remedy != "" {
		return value.AsProblem(err).WithRemedy(f.Remedy)
	}
	return err
}

// ifSimulated returns the held of an action or callback plugin.
func (b *Bridge) ifSimulated(name string) string {
	if b.Simulated {
		return name
	}
	return ""
}

// Answerer replies to what a plugin asks while it runs.
type Answerer func(ctx context.Context, ask string, args *value.Map) (value.Value, error)

// request is one call of the helper.
type request struct {
	op      string // MODULE.FUNCTION in the python folder
	what    string // is being run, for messages: "The filter plugin 'x'"
	held    string // the name of the plugin, if it is of a kind that Guard holds back
	args    *value.Map
	answer  Answerer // nil if the plugin has nothing to ask
	quiet   bool     // what it prints or raises may hold secrets
	forTask bool     // what the plugin keeps in memory must last for this task and no longer
	patient bool     // it may be waiting for a host, so it has no time limit
	kept    **worker // if set, the worker that serves this call and later ones, and no other
	last    bool     // no later one is for that worker
}

// keepsChild is true of a later item of a loop, during which other hosts may have begun other tasks.
func (r request) keepsChild(w *worker) bool { return r.kept != nil && w.owner == r.kept }

// call has a worker serve r. A plugin that raises gives a *Failure. One that crashes or hangs
// takes only its worker with it.
func (b *Bridge) call(ctx context.Context, r request) (value.Value, error) {
	guard := b.Guard.For(r.held)
	if guard != nil && r.held == "" && !guard.RunsNothing {
		guard = nil
	}
	h, err := b.helper(guard)
	if errors.Is(err, ErrNoCore) {
		return nil, NeedsCore(r.what)
	} else if err != nil {
		return nil, guard.Explain(r.held, err)
	}
	place := cmp.Or(r.kept, new(*worker))
	if *place == nil {
		if *place, err = h.take(); err != nil {
			return nil, err
		}
	}
	w := *place
	w.keys = b.Keys
	stop := context.AfterFunc(ctx, func() { _ = w.conn.Close() })
	last, err := b.converse(ctx, w, r)
	sound := stop() && err == nil
	if r.last {
		w.task = noTask
	}
	if r.kept == nil || r.last || !sound {
		h.giveBack(w, sound)
	}
	if !sound && r.forTask {
		*place = nil // the next item gets a new one
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, value.Problemf(nil, "%s gave no answer in %s, and was ended.", r.what, b.Timeout).WithRemedy("To wait longer, set plugin_timeout under [shevek].")
	case err != nil:
		return nil, fmt.Errorf("%s crashed: its Python process ended without an answer.", r.what)
	case last.Has("error"):
		raised := value.Field[*value.Map](last, "error")
		f := &Failure{Message: text(raised, "message"), Traceback: text(raised, "traceback")}
		if !r.quiet {
			b.Say(Message{Level: Info, Verbosity: 3, Text: strings.TrimSpace(f.Traceback)})
		}
		f.Remedy = guard.Remedy(r.held)
		return nil, f
	}
	result, _ := last.Get("result")
	return result, nil
}

func (b *Bridge) converse(ctx context.Context, w *worker, r request) (*value.Map, error) {
	task := b.task.Load()
	if w.inTask && (!r.forTask || w.task != task && !r.keepsChild(w)) {
		w.inTask = false
		if _, err := b.converse(ctx, w, request{op: "wire.leave_child", args: &value.Map{}, quiet: true}); err != nil {
			return nil, err
		}
	}
	w.inTask = r.forTask
	w.task = task
	w.owner = r.kept
	err := w.send(value.NewMap(3).Set("op", value.Str(r.op)).Set("args", r.args).Set("dirs", value.Strs(b.addedDirs())))
	limit := b.Timeout
	if r.patient {
		limit = 0
	}
	for err == nil {
		var message *value.Map
		switch message, err = w.receive(limit); {
		case err != nil:
		case message.Has("secrets"):
			value.AddSecrets(b.Secrets, message)
		case message.Has("say"):
			if verbosity, _ := value.Field[value.Int](message, "verbosity").Int64(); !r.quiet || verbosity == 0 {
				stderr := bool(value.Field[value.Bool](message, "stderr"))
				b.Say(Message{Level: Level(text(message, "level")), Verbosity: int(verbosity), Text: text(message, "say"), Stderr: stderr})
			}
		case message.Has("ask"):
			reply := &value.Map{}
			if result, failed := b.answer(ctx, r, text(message, "ask"), value.Field[*value.Map](message, "args")); failed != nil {
				reply.Set("error", value.Str(value.AsProblem(failed).Message()))
			} else if result != nil {
				reply.Set("result", result)
			}
			err = w.send(reply)
		default:
			return message, nil
		}
	}
	return nil, err
}

func (b *Bridge) answer(ctx context.Context, r request, ask string, args *value.Map) (value.Value, error) {
	if ask == "decrypt" {
		plain, err := value.NewEncrypted(text(args, "envelope"), nil, b.Keys).Open()
		// The plugin may be about to read variables from it.
		_, _ = value.Reader{Secrets: b.Secrets}.Data(&value.Source{Text: plain.Text, Secret: true})
		return value.Bytes(plain.Text), err
	} else if r.answer == nil {
		return nil, fmt.Errorf("%s cannot ask for %s here", r.what, ask)
	}
	return r.answer(ctx, ask, args)
}

func text(m *value.Map, key string) string { return value.Field[value.String](m, key).Text }
