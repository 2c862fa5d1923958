package cmdutil

import (
	"context"

	"shevek/core/inventory"
	"shevek/core/mock"
	"shevek/simnode"
	"shevek/simnode/simrun"
)

// LoadFleet reads a fleet file. For "" it returns a fleet with no nodes.
func LoadFleet(file string) (simnode.Fleet, error) {
	if file == "" {
		return simnode.Fleet{}, nil
	}
	return simnode.LoadFleet(file)
}

// loadFleet returns the fleet of --sim FILE, and the run's mocks.
func (opts *RunOptions) loadFleet() (simnode.Fleet, *mock.Hosts, error) {
	if !opts.Sim.Given {
		return simnode.Fleet{}, opts.Mocks, nil
	}
	fleet, err := LoadFleet(opts.Sim.Value)
	fleet, mocks := simrun.TakeMocks(fleet)
	return fleet, mocks, err
}

func membersOf(fleet simnode.Fleet) (members []inventory.Member) {
	for _, node := range fleet.Nodes {
		members = append(members, inventory.Member{Name: node.Name, Groups: node.Groups})
	}
	return members
}

// DescribeFleet is simrun.Describe with the faults of a flag.
func DescribeFleet(fleet simnode.Fleet, hosts *inventory.Inventory, faults []string) (simnode.Fleet, error) {
	fleet = simrun.Describe(fleet, hosts)
	for _, text := range faults {
		rule, err := simnode.ParseFaultRule(text)
		if err != nil {
			return fleet, Exit(ExitOptions, err)
		}
		fleet.Faults = append(fleet.Faults, rule)
	}
	return fleet, nil
}

// simulate makes the run a simulated one, if its flags say so. stop must be called once the
// connections are closed.
func (r *Runner) simulate(ctx context.Context) (stop func(), err error) {
	if !r.opts.simulates() {
		return func() {}, nil
	}
	if r.opts.Nodes != nil {
		return r.opts.Nodes.Attach(r.Engine, r.Pool, r.ssh), nil
	}
	fleet, err := DescribeFleet(r.fleet, r.Inventory, r.opts.SimFault)
	if err != nil {
		return nil, err
	}
	nodes, err := simrun.Up(ctx, fleet, simrun.Options{File: r.opts.Sim.Value, Home: r.env.Getenv("HOME")})
	if err != nil {
		return nil, err
	}
	detach := nodes.Attach(r.Engine, r.Pool, r.ssh)
	return func() {
		detach()
		nodes.Close()
		for _, warning := range r.Mocks.Unused() {
			r.env.Console.Warn(warning)
		}
	}, nil
}
