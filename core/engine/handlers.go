package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// saveNotifications keeps a host's notifications until the next flush.
func (b *batch) saveNotifications(h *host, names []string, at *value.Pos) error {
	for _, name := range names {
		if len(b.handlersFor(name)) == 0 {
			problem := value.Problemf(at, "The requested handler '%s' was not found in either the main handlers list nor in the listening handlers list", name)
			var known []string
			for _, handler := range b.Handlers {
				known = append(append(known, b.handlerName(handler)), handler.Listen...)
			}
			problem.Remedy = value.DidYouMean(name, known)
			if b.Config.Bool(config.ErrorOnMissingHandler) {
				return problem
			}
			b.warn(problem)
		} else {
			b.notified[h] = append(b.notified[h], name)
		}
	}
	return nil
}

// handlerName evaluates a handler's name, which cannot depend on a host. It is ""
// for a handler that has none, or whose name fails.
func (b *batch) handlerName(handler *playbook.Task) string {
	if handler.Name == nil {
		return ""
	}
	name := value.Text(handler.Name)
	if !template.IsTemplate(name) {
		return name
	}
	ctx := context.Background()
	t := b.newWalk().newTaskRun(handler)
	view, err := t.viewOf(ctx, nil)
	if err == nil {
		ev := &keyword.Evaluator{Scope: t.step.Scope(ctx, view)}
		name = ev.Text("name", handler.Name, "")
		err = ev.Err
	}
	if err != nil && len(handler.Listen) == 0 {
		b.warn(value.Because(err, handler.Pos, "This handler cannot be notified, because its name cannot be evaluated without a host."))
	}
	return name
}

// handlersFor returns the handler with this name, and those that listen to it. Of
// several with one name, only the first that is searched counts.
func (b *batch) handlersFor(notification string) []*playbook.Task {
	if _, known := b.answering[notification]; !known {
		b.indexHandlers()
	}
	found, known := b.answering[notification]
	if !known {
		b.answering[notification] = nil
	}
	return found
}

// indexHandlers evaluates the name of each handler, and adds to answering the notifications that it lacks.
func (b *batch) indexHandlers() {
	type listener struct{ notification, name string }
	found := map[string][]*playbook.Task{}
	named := map[string]bool{}
	listening := map[listener]bool{}
	add := func(notification, name string, handler *playbook.Task) {
		found[notification] = append(found[notification], handler)
		listening[listener{notification, name}] = name != ""
	}
	for _, handler := range b.searched {
		name := b.handlerName(handler)
		for _, notification := range spellings(handler, name) {
			if name != "" && !named[notification] {
				named[notification] = true
				add(notification, name, handler)
			}
		}
		for _, topic := range handler.Listen {
			for _, notification := range spellings(handler, topic) {
				if !listening[listener{notification, name}] {
					add(notification, name, handler)
				}
			}
		}
	}
	for notification, handlers := range found {
		if _, known := b.answering[notification]; !known {
			b.answering[notification] = slices.Compact(handlers)
		}
	}
}

// Notifications returns all that a handler answers to, with any template as it is written.
func Notifications(handler *playbook.Task) (names []string) {
	for _, name := range append(value.Texts(handler.Name), handler.Listen...) {
		names = append(names, spellings(handler, name)...)
	}
	return names
}

// spellings returns the notifications that mean a handler's name or topic: alone, and after its role's.
func spellings(handler *playbook.Task, name string) []string {
	if handler.Role == nil {
		return []string{name}
	}
	return []string{name, handler.WithRole(name), handler.Role.Name + " : " + name}
}

// searchOrder puts the last group of handlers first, and keeps the order within each.
func searchOrder(handlers []*playbook.Task) []*playbook.Task {
	ordered := make([]*playbook.Task, 0, len(handlers))
	end := len(handlers)
	for i, handler := range slices.Backward(handlers) {
		if handler.OpensGroup {
			ordered = append(ordered, handlers[i:end]...)
			end = i
		}
	}
	return ordered
}

// withoutHidden drops the handlers that an earlier one of the same name always hides, as each
// inclusion of a role hides those of the one before.
func withoutHidden(handlers []*playbook.Task) []*playbook.Task {
	type likeness struct{ name, role, shortRole, topics string }
	seen := map[likeness]bool{}
	return slices.DeleteFunc(handlers, func(handler *playbook.Task) bool {
		if handler.Role == nil || !value.Truth(handler.Name) || template.IsTemplate(value.Text(handler.Name)) {
			return false
		}
		key := likeness{value.Text(handler.Name), handler.WithRole(""), handler.Role.Name, strings.Join(handler.Listen, "\n")}
		hidden := seen[key]
		seen[key] = true
		return hidden
	})
}

// flushHandlers runs the notified handlers in the order in which they are defined,
// each once. One that a handler notifies runs in the same flush.
func (w *walk) flushHandlers(ctx context.Context, hosts []*host) error {
	due := dueHandlers{}
	w.collect(hosts, due)
	for i := 0; len(due) > 0 && i < len(w.Handlers); i++ { // an included role may add to the list
		handler := w.Handlers[i]
		var step playbook.Step = handler
		if handler.Enclosing != nil {
			if !handler.OpensGroup {
				continue // its block has had its turn
			}
			step = handler.Enclosing
		}
		if err := w.runDue(ctx, step, hosts, due); err != nil {
			return err
		}
	}
	// A handler that was notified after its turn, or whose host has failed, waits for the next flush.
	for handler, waiting := range due {
		for h := range waiting {
			w.late[h] = append(w.late[h], handler)
		}
	}
	return nil
}

// dueHandlers holds the hosts on which each handler has yet to run.
type dueHandlers map[*playbook.Task]map[*host]bool

// runDue runs a handler, or the handlers of a block, where they are due. The rescue and always
// sections of a block are for the hosts that run one of its handlers.
func (w *walk) runDue(ctx context.Context, step playbook.Step, hosts []*host, due dueHandlers) error {
	waiting := map[*host]bool{}
	playbook.Walk([]playbook.Step{step}, playbook.BlockOnly, func(handler *playbook.Task) { maps.Copy(waiting, due[handler]) })
	if len(waiting) == 0 || w.overLimit { // then not even forced handlers run
		return nil
	}
	w.stopIfAborted(hosts)
	ready := keep(hosts, func(h *host) bool { return waiting[h] && w.isActive(h) })
	var err error
	switch step := step.(type) {
	case *playbook.Task:
		for _, h := range ready {
			delete(due[step], h)
		}
		err = w.runSteps(ctx, []playbook.Step{step}, ready)
	case *playbook.Block:
		err = w.runBlock(ctx, step, ready, func() error {
			for _, inner := range step.Tasks {
				if err := w.runDue(ctx, inner, ready, due); err != nil {
					return err
				}
			}
			return nil
		})
	}
	w.collect(hosts, due)
	return err
}

// collect turns the saved notifications of the active hosts into handlers that are due.
func (b *batch) collect(hosts []*host, due dueHandlers) {
	for _, h := range b.active(hosts) {
		handlers := b.late[h]
		for _, name := range b.notified[h] {
			handlers = append(handlers, b.handlersFor(name)...)
		}
		for i, handler := range handlers {
			if due[handler] == nil {
				due[handler] = map[*host]bool{}
			}
			if i >= len(b.late[h]) && !due[handler][h] {
				b.Notify(event.HandlerNotified{Handler: handler, Host: h.Name})
			}
			due[handler][h] = true
		}
		delete(b.notified, h)
		delete(b.late, h)
	}
}
