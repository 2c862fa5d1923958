package inventory

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"shevek/core/config"
	"shevek/core/value"
)

func (f *file) isExecutable() bool {
	const execute = 1
	return f.info != nil && f.info.Mode().IsRegular() && syscall.Access(f.absolute(f.name), execute) == nil
}

func (f *file) readScript() error {
	groups, err := f.runScript(f.ctx, "--list")
	if err == nil && groups == nil {
		err = value.Problemf(nil, "The inventory script printed nothing for --list.")
	}
	if err == nil {
		err = f.readListing(groups, f.askHosts)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOEXEC) && !f.hasShebang(): // an ordinary file with the wrong mode
		return otherFormat{err}
	}
	// Ansible would go on to read the script's own text as YAML and INI, and can find "hosts" in it.
	return lastWord{err}
}

func (f *file) hasShebang() bool {
	script, err := os.Open(f.absolute(f.name))
	if err != nil {
		return false
	}
	defer script.Close()
	start := make([]byte, 2)
	_, err = io.ReadFull(script, start)
	return err == nil && string(start) == "#!"
}

// runScript returns the object that the script prints, or nil if it prints nothing.
func (f *file) runScript(ctx context.Context, args ...string) (*value.Map, error) {
	call := strings.Join(append([]string{f.name}, args...), " ")
	seconds := f.Config.Int(config.InventoryTimeout)
	if seconds > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
		defer cancel()
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, f.absolute(f.name), args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = f.Config.Dir(), f.Config.Environ(), &stdout, &stderr
	cmd.WaitDelay = time.Second // for a child of the script that keeps its output open
	notice := time.AfterFunc(patience(seconds), func() { f.warnf(nil, "Still waiting for the inventory script %s.", f.name) })
	err := cmd.Run()
	notice.Stop()
	said := strings.TrimSpace(stderr.String())
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, value.Problemf(nil, "'%s' did not finish in %d seconds.", call, seconds).
			WithRemedy(strings.TrimSpace(said + "\nIf it needs longer, raise inventory_timeout in [shevek].")).OverLimit()
	case errors.Is(err, os.ErrNotExist):
		return nil, value.Problemf(nil, "'%s' cannot start: its interpreter does not exist.", call).
			WithRemedy("Check the #! line, and that it does not end in a carriage return.")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, value.Problemf(nil, "'%s' failed: %w.", call, err).WithRemedy(said)
	case said != "" && f.Config.Bool(config.ScriptShowStderr):
		f.warnf(nil, "%s: %s", f.name, said)
	}
	return f.scriptOutput(&value.Source{Name: "<output of " + call + ">", Text: value.DecodeText(stdout.String())})
}

// patience is how long a script may run before the user is told what the wait is for.
func patience(limitSeconds int) time.Duration {
	const usual = 10 * time.Second
	if limitSeconds <= 0 {
		return usual
	}
	return min(usual, time.Duration(limitSeconds)*time.Second/2)
}

func (f *file) scriptOutput(src *value.Source) (*value.Map, error) {
	if strings.TrimSpace(src.Text) == "" {
		return nil, nil
	}
	data, err := f.Reader.JSON(src)
	if err != nil {
		return nil, value.Because(err, nil, "The inventory script's output is not JSON")
	}
	object, ok := data.(*value.Map)
	if !ok {
		return nil, value.Problemf(&value.Pos{Source: src}, "The inventory script must print a JSON object, not a %s.", data.Type())
	}
	return object, nil
}

// askHosts calls the script with --host for each host, several at a time.
func (f *file) askHosts(hosts []*Host) error {
	calls, ctx := errgroup.WithContext(f.ctx)
	calls.SetLimit(max(8, 2*runtime.NumCPU()))
	answers := make([]*value.Map, len(hosts))
	for i, h := range hosts {
		calls.Go(func() (err error) {
			answers[i], err = f.runScript(ctx, "--host", h.Name)
			return err
		})
	}
	err := calls.Wait()
	for i := 0; err == nil && i < len(hosts); i++ {
		err = f.setHostVars(hosts[i], answers[i])
	}
	return err
}

// isListing recognises a file that holds what a script, or --list, printed.
func isListing(groups *value.Map) bool {
	meta, _ := groups.Get("_meta")
	m, _ := meta.(*value.Map)
	return m.Has("hostvars")
}

// readListing reads the format of scripts. Without _meta, ask supplies the hosts' variables.
func (f *file) readListing(groups *value.Map, ask func([]*Host) error) error {
	var hosts hostSet
	for _, e := range groups.Entries() {
		if value.Text(e.Key) != "_meta" {
			if err := f.listedGroup(e, &hosts); err != nil {
				return err
			}
		}
	}
	meta, hasMeta := groups.Get("_meta")
	if !hasMeta {
		return ask(hosts.order)
	}
	metaMap, _ := meta.(*value.Map)
	v, _ := metaMap.Get("hostvars")
	hostvars, ok := v.(*value.Map)
	if !ok {
		return value.Problemf(groups.KeyPos("_meta"), "_meta must have the object 'hostvars'.")
	}
	for _, h := range hosts.order {
		v, listed := hostvars.Get(h.Name)
		vars, ok := v.(*value.Map)
		if listed && !ok {
			return value.Problemf(hostvars.KeyPos(h.Name), "The variables of the host '%s' must be an object, not a %s.", h.Name, v.Type())
		}
		if err := f.setHostVars(h, vars); err != nil {
			return err
		}
	}
	return nil
}

func (f *file) listedGroup(e value.Entry, hosts *hostSet) error {
	pos := value.PosOf(e.Key)
	g, err := f.namedGroup(e.Key, nil)
	if err != nil {
		return err
	}
	body, isMap := e.Value.(*value.Map)
	if !isMap {
		body = value.NewMap(1).Set("hosts", e.Value)
	} else if !body.Has("hosts") && !body.Has("vars") && !body.Has("children") {
		f.warnf(pos, "The group '%s' has no hosts, vars or children, so it is taken as one host with its variables.", g.name)
		body = value.NewMap(2).Set("hosts", value.NewList(e.Key)).Set("vars", Untrusted(body))
	}
	if v, ok := body.Get("hosts"); ok {
		if err := f.listedHosts(g, v, hosts, pos); err != nil {
			return err
		}
	}
	if v, ok := body.Get("vars"); ok {
		vars, ok := v.(*value.Map)
		if !ok {
			return value.Problemf(pos, "'vars' of the group '%s' must be an object, not a %s.", g.name, v.Type())
		}
		if err := g.addVars(vars); err != nil {
			return err
		}
	}
	if v, ok := body.Get("children"); ok {
		if named, ok := v.(*value.Map); ok {
			v = value.Strs(named.Names())
		}
		return f.childList(g, v, pos)
	}
	return nil
}

func (f *file) listedHosts(g *group, v value.Value, hosts *hostSet, pos *value.Pos) error {
	list, ok := v.(*value.List)
	if !ok {
		return value.Problemf(pos, "'hosts' of the group '%s' must be a list, not a %s.", g.name, v.Type())
	}
	for _, item := range list.Items {
		name, ok := item.(value.String)
		if !ok || name.Text == "" {
			return value.Problemf(pos, "Host pattern %s must be a string.", value.Repr(item))
		}
		h := f.addHost(name.Text, f.origin, nil)
		g.add(h)
		hosts.add(h)
	}
	return nil
}

// childList reads the children of a script's or TOML group.
func (f *file) childList(g *group, v value.Value, pos *value.Pos) error {
	list, ok := v.(*value.List)
	if !ok {
		return value.Problemf(pos, "'children' of the group '%s' must be a list, not a %s.", g.name, v.Type())
	}
	for _, name := range list.Items {
		child, err := f.namedGroup(name, pos)
		if err == nil {
			err = g.addChild(child, pos)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func Untrusted(v value.Value) value.Value {
	return mapStrings(v, func(s value.String) value.Value {
		s.Marks = s.Marks&^value.Trusted | value.Unsafe
		return s
	})
}

// markUntrusted tags the untrusted strings of v as !unsafe, so that they stay
// Untrusted when a listing is read back.
func markUntrusted(v value.Value) value.Value {
	return mapStrings(v, func(s value.String) value.Value {
		if !s.Is(value.Trusted) {
			s.Marks |= value.Unsafe
		}
		return s
	})
}

// mapStrings copies v with change applied to every string that is not a key.
func mapStrings(v value.Value, change func(value.String) value.Value) value.Value {
	switch v := v.(type) {
	case value.String:
		return change(v)
	case *value.List:
		list := &value.List{Items: make([]value.Value, len(v.Items)), Pos: v.Pos}
		for i, item := range v.Items {
			list.Items[i] = mapStrings(item, change)
		}
		return list
	case *value.Map:
		m := value.NewMap(v.Len())
		for _, e := range v.Entries() {
			m.Put(e.Key, mapStrings(e.Value, change))
		}
		m.Pos = v.Pos
		return m
	}
	return v
}
