// Agentonly is Shevek without the controller, which a release sends to hosts in place of the whole program.
// It takes only the command lines with which sessions, jobs and payloads start the agent.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"shevek/core/delivery/agent"
	"shevek/core/module/all"
	"shevek/core/payload"
	"shevek/core/value"
)

// errCallFailed is the end of a payload whose result says what went wrong.
var errCallFailed = errors.New("the call has failed")

func main() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a reader that has gone must not end the agent half way
	if err := run(context.Background(), os.Args[1:]); errors.Is(err, errCallFailed) {
		os.Exit(2)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "[ERROR]:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) > 0 && args[0] == "agent":
		return agent.Main(ctx, args[1:], os.Stdin, os.Stdout)
	case len(args) == 3 && args[0] == "payload" && args[1] == "run":
		return runPayload(ctx, args[2])
	}
	return errors.New("This build is only the agent, which Shevek starts on a host.")
}

// runPayload is shevek payload run, for a payload that has been run by hand.
func runPayload(ctx context.Context, file string) error {
	p, err := payload.Load(file)
	if err != nil {
		return err
	}
	if _, known := all.Modules().Lookup(p.Module); !known || p.HasOwnCode() {
		return fmt.Errorf("The agent does not have the module %q of this payload.", p.Module)
	}
	res, err := p.RunHere(ctx, file)
	if err != nil {
		return err
	}
	text, err := value.JSON{Indent: "    ", ASCII: true}.Format(payload.ResultFields(res))
	if err != nil {
		return err
	}
	if res.Cause != "" {
		fmt.Fprintf(os.Stderr, "[WARNING]: %q\n", res.Cause)
	}
	if _, err := fmt.Fprintln(os.Stdout, text); err != nil || !res.Failed {
		return err
	}
	return errCallFailed
}
