package host

import (
	"context"
	"regexp"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runHostname(_ context.Context, p machine.Process, o progutil.Options) int {
	if o.Has('F') {
		text, err := p.Input(o.Value('F'))
		if err != nil {
			return p.Check(err)
		}
		return setHostname(p, strings.TrimSpace(text))
	} else if name, _ := o.Verb(); name != "" {
		return setHostname(p, name)
	}
	name := p.Machine.Uname().Nodename
	switch {
	case o.Has('I'):
		own := p.Machine.Addresses()
		return p.Println(own.IPv4.String() + " " + own.IPv6.String() + " ")
	case o.Has('s'):
		short, _, _ := strings.Cut(name, ".")
		return p.Println(short)
	case len(o.Set) == 0:
		return p.Println(name)
	}
	entry := progutil.LookUpHost(p, name)
	switch {
	case entry == nil:
		return p.Failf(1, "Name or service not known")
	case o.Has('i'):
		return p.Println(entry[0])
	case o.Has('f'):
		return p.Println(entry[1])
	}
	if _, domain, found := strings.Cut(entry[1], "."); found {
		return p.Println(domain)
	}
	return 0
}

func setHostname(p machine.Process, name string) int {
	const longest = 64
	switch {
	case !regexp.MustCompile(`^[[:alnum:]]+(?:(?:-+|\.)[[:alnum:]]+)*$`).MatchString(name):
		return p.Failf(1, "the specified hostname is invalid")
	case p.FS.UID != 0:
		return p.Failf(1, "you must be root to change the host name")
	case len(name) > longest:
		return p.Failf(1, "name too long")
	}
	return p.Save(machine.HostnameFile, name+"\n")
}
