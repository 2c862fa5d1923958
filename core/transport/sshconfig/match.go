package sshconfig

import (
	"cmp"
	"context"
	"errors"
	"net"
	"os/exec"
	"slices"
	"strings"
)

// matches judges a Match line. It reads all of it, to find "final", but runs no command
// once the answer is no.
func (p *pass) matches(l Line, possible bool) (bool, error) {
	for words := l.Words; len(words) > 0; {
		criterion, negated := strings.CutPrefix(words[0], "!")
		criterion, argument, joined := strings.Cut(criterion, "=")
		criterion = strings.ToLower(criterion)
		words = words[1:]
		var holds bool
		switch criterion {
		case "all":
			holds = true
		case "canonical", "final":
			holds = p.final
			p.wantsFinal = p.wantsFinal || criterion == "final"
		default:
			if !joined && len(words) == 0 {
				return false, l.Errorf("Missing Match criteria for %s", criterion)
			} else if !joined {
				argument = words[0]
				words = words[1:]
			}
			if !possible {
				continue
			}
			var err error
			if holds, err = p.holds(criterion, argument); errors.Is(err, errors.ErrUnsupported) {
				p.Unread = append(p.Unread, "Match "+criterion+" in "+l.Where)
				holds = negated
			} else if err != nil {
				return false, l.Errorf("Match %s: %v", criterion, err)
			}
		}
		possible = possible && holds != negated
	}
	return possible, nil
}

func (p *pass) holds(criterion, argument string) (bool, error) {
	patterns := strings.Split(argument, ",")
	hostPatterns := strings.Split(strings.ToLower(argument), ",")
	switch criterion {
	case "host":
		return MatchAny(hostPatterns, strings.ToLower(p.Host())), nil
	case "originalhost":
		return MatchAny(hostPatterns, strings.ToLower(p.Alias)), nil
	case "user":
		return MatchAny(patterns, p.User()), nil
	case "localuser":
		return MatchAny(patterns, p.reader.LocalUser), nil
	case "tagged":
		return MatchAny(patterns, p.Word("tag", "")), nil
	case "localnetwork":
		return onNetwork(patterns)
	case "exec":
		return p.exec(p, argument)
	}
	return false, errors.ErrUnsupported
}

func (p *pass) succeeds(ctx context.Context, command string) (bool, error) {
	command, err := p.Tokens(command)
	if err != nil {
		return false, err
	}
	shell, _ := p.reader.LookupEnv("SHELL")
	cmd := exec.CommandContext(ctx, cmp.Or(shell, "/bin/sh"), "-c", command)
	cmd.Env = p.reader.Env
	err = cmd.Run()
	if cmd.ProcessState != nil && cmd.ProcessState.Exited() {
		return cmd.ProcessState.Success(), nil
	}
	return false, err
}

// onNetwork reports whether this machine has an address in one of the networks.
func onNetwork(networks []string) (bool, error) {
	addresses, err := net.InterfaceAddrs()
	if err != nil {
		return false, err
	}
	for _, text := range networks {
		contains := net.ParseIP(text).Equal
		if _, network, err := net.ParseCIDR(text); err == nil {
			contains = network.Contains
		} else if net.ParseIP(text) == nil {
			return false, err
		}
		if slices.ContainsFunc(addresses, func(a net.Addr) bool { own, ok := a.(*net.IPNet); return ok && contains(own.IP) }) {
			return true, nil
		}
	}
	return false, nil
}
