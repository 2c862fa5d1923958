package engine

import (
	"slices"
	"sync"

	"shevek/core/inventory"
	"shevek/core/value"
	"shevek/core/vars"
)

// The variables that list a play's hosts are made only if a task reads them, or each host
// that left would cost as much as all that stay. By then others may have left too, so
// they are made from histories, as of the moment at which the task began.

// listing is whether plays list a host, from a moment on.
type listing struct {
	since           int // counted by Engine.relistings
	removed, failed bool
	before          *listing
}

func (h *host) listingAt(moment int) listing {
	for l := h.history.Load(); l != nil; l = l.before {
		if l.since <= moment {
			return *l
		}
	}
	return listing{}
}

// setRemoved takes h out of the lists, or puts it back.
func (b *batch) setRemoved(h *host, removed bool) {
	if h.listingAt(b.relistings).removed != removed {
		b.relistings++
		b.hostMagic = nil
		h.history.Store(&listing{since: b.relistings, removed: removed, failed: removed && !h.unreachable, before: h.history.Load()})
	}
}

// playHosts is the hosts of a play in the inventory's order, as changes to the inventory have
// left them. Its lists outlive a batch, or serial: 1 would cost the square of its hosts.
type playHosts struct {
	hosts []*host // only appended to
	has   map[*host]bool

	everyone, standing func() value.Value // nil until needed
	moment             int                // of standing
}

func (e *Engine) newPlayHosts(hosts []*inventory.Host) *playHosts {
	r := &playHosts{has: make(map[*host]bool, len(hosts))}
	for _, h := range hosts {
		r.add(e.host(h))
	}
	return r
}

// add reports whether h is new.
func (r *playHosts) add(h *host) bool {
	if r.has[h] {
		return false
	}
	r.hosts = append(r.hosts, h)
	r.has[h] = true
	r.everyone = nil
	r.standing = nil
	return true
}

// namesOf lists those of hosts that are wanted, less those that have ended.
func namesOf(hosts, ended []*host, wanted func(*host) bool) func() value.Value {
	return sync.OnceValue(func() value.Value {
		gone := make(map[*host]bool, len(ended))
		for _, h := range ended {
			gone[h] = true
		}
		list := &value.List{}
		for _, h := range hosts {
			if wanted(h) && !gone[h] {
				list.Items = append(list.Items, h.name)
			}
		}
		list.Items = slices.Clip(list.Items)
		return list
	})
}

// hostVariables are the magic variables that list the hosts of the play.
func (b *batch) hostVariables() vars.Lazy {
	if b.hostMagic != nil {
		return b.hostMagic
	}
	r := b.plan.playHosts
	moment := b.relistings
	title := b.plan.Title
	stands := func(h *host) bool { return !h.listingAt(moment).removed }
	if r.everyone == nil {
		r.everyone = namesOf(r.hosts, nil, func(*host) bool { return true })
	}
	if r.standing == nil || r.moment != moment {
		r.standing = namesOf(r.hosts, nil, stands)
		r.moment = moment
	}
	going := r.standing
	current := namesOf(b.hosts, b.endings, stands)
	if len(b.endings) > 0 {
		going = namesOf(r.hosts, b.endings, stands)
	}
	b.hostMagic = vars.Lazy{
		"ansible_play_name":      func() value.Value { return value.Str(title) },
		"ansible_play_hosts_all": r.everyone, "ansible_play_hosts": going,
		"ansible_play_batch": current, "play_hosts": current, "ansible_current_hosts": current,
		"ansible_failed_hosts": namesOf(b.hosts, nil, func(h *host) bool { return h.listingAt(moment).failed }),
	}
	return b.hostMagic
}
