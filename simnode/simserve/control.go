package simserve

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"shevek/core/value"
	"shevek/simnode"
	"shevek/simnode/simrun"
)

// controlFile holds the loopback address at which `sim serve` answers `sim diff`, and the
// secret that it wants. The nodes' own ports will not do, since a fault may close them.
const controlFile = "control"

type controlRequest struct {
	Secret string
	Hosts  []string // nil for all
	Mark   bool
}

type controlReply struct {
	Hosts   []HostChanges
	Problem string
}

// HostChanges is what has changed on one host.
type HostChanges struct {
	Host string `json:"host"`
	simnode.Changes
}

const controlPatience = time.Minute

// ServeControl answers Changes for dir until ctx ends.
func ServeControl(ctx context.Context, dir string, nodes *simrun.Nodes) error {
	if err := nodes.FollowChanges(ctx); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	secret := rand.Text()
	go func() {
		for {
			conn, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil { // out of descriptors, for now
				time.Sleep(100 * time.Millisecond)
				continue
			}
			go func() {
				defer conn.Close()
				_ = conn.SetDeadline(time.Now().Add(controlPatience))
				var request controlRequest
				if json.NewDecoder(io.LimitReader(conn, 1<<20)).Decode(&request) == nil && subtle.ConstantTimeCompare([]byte(request.Secret), []byte(secret)) == 1 {
					_ = json.NewEncoder(conn).Encode(request.answer(nodes)) // the client says if it was cut short
				}
			}()
		}
	}()
	return os.WriteFile(filepath.Join(dir, controlFile), fmt.Appendf(nil, "%s %s\n", listener.Addr(), secret), 0o600)
}

func (r controlRequest) answer(nodes *simrun.Nodes) controlReply {
	served := map[string]bool{}
	names := r.Hosts
	for _, host := range nodes.Server().Hosts {
		served[host.Name] = true
		if r.Hosts == nil {
			names = append(names, host.Name)
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !served[name] }); i >= 0 {
		return controlReply{Problem: fmt.Sprintf("No host named %s is being served.", names[i])}
	}
	hosts := make([]HostChanges, len(names))
	var asks errgroup.Group
	asks.SetLimit(runtime.NumCPU())
	for i, name := range names {
		asks.Go(func() error {
			changes, err := nodes.Changes(name, r.Mark)
			hosts[i] = HostChanges{name, changes}
			return err
		})
	}
	if err := asks.Wait(); err != nil {
		return controlReply{Problem: err.Error()}
	}
	return controlReply{Hosts: hosts}
}

// readControl is false for a folder whose controlFile is missing, or was not written by ServeControl.
func readControl(dir string) (address netip.AddrPort, secret string, ours bool) {
	text, _ := os.ReadFile(filepath.Join(dir, controlFile))
	written, secret, _ := strings.Cut(strings.TrimSpace(string(text)), " ")
	address, err := netip.ParseAddrPort(written)
	return address, secret, err == nil && address.Addr().IsLoopback()
}

// Changes asks the server of dir about the named hosts, or with none about all. With mark,
// changes are counted from now on.
func Changes(dir string, hosts []string, mark bool) ([]HostChanges, error) {
	request := controlRequest{Mark: mark}
	if len(hosts) > 0 {
		request.Hosts = hosts
	}
	return askControl(dir, request)
}

func askControl(dir string, request controlRequest) ([]HostChanges, error) {
	none := value.Problemf(nil, "No fleet is being served from %s.", dir).WithRemedy("Start one with 'shevek sim serve', or name its folder with --dir.")
	address, secret, ours := readControl(dir)
	if !ours {
		return nil, none
	}
	conn, err := net.Dial("tcp", address.String())
	if err != nil {
		return nil, none
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(controlPatience))
	var reply controlReply
	request.Secret = secret
	if json.NewEncoder(conn).Encode(request) != nil || json.NewDecoder(conn).Decode(&reply) != nil {
		return nil, none
	} else if reply.Problem != "" {
		return nil, errors.New(reply.Problem)
	}
	return reply.Hosts, nil
}
