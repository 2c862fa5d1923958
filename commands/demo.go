package commands

import (
	"fmt"
	"os"
	"path/filepath"

	"shevek/core/report"
	"shevek/core/value"
	"shevek/examples"
)

func demoCommand() command {
	return command{name: "demo", usage: "set up three simulated web servers; with DIR, keep the example's files there", operands: "[DIR]", run: runDemo}
}

func runDemo(inv *invocation) (err error) {
	if err := inv.needOperands(1); err != nil {
		return err
	}
	dir := inv.Args().First()
	if dir == "" {
		if dir, err = os.MkdirTemp("", "shevek-demo"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	if err := os.CopyFS(dir, examples.Web); err != nil {
		return value.Problemf(nil, "Cannot write the example: %w.", err).WithRemedy("Name a new folder.")
	}
	web := filepath.Join(dir, "web")
	args := []string{web + "/site.yml", "-i", web + "/inventory.ini", "--sim", web + "/fleet.yml"}
	next := "To keep its files, run: shevek demo DIR"
	if inv.NArg() > 0 {
		next = fmt.Sprintf("To run it again: shevek playbook %s -i %s --sim %s", args[0], args[2], args[4])
	}
	if err := inv.dispatch(playbookCommand(), args); err != nil {
		return err
	}
	inv.console.Print(report.Plain, "That was an ordinary Ansible playbook, on hosts that were simulated in this process.\n"+next)
	return nil
}
