package commands

import (
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestNormalise(t *testing.T) {
	flags := []cli.Flag{
		&cli.BoolFlag{Name: "become", Aliases: []string{"b"}},
		&cli.BoolFlag{Name: "ask-become-pass", Aliases: []string{"K"}},
		&cli.BoolFlag{Name: "list-hosts"},
		&cli.StringFlag{Name: "become-user"},
		&cli.StringFlag{Name: "limit", Aliases: []string{"l"}},
		&cli.StringSliceFlag{Name: "extra-vars", Aliases: []string{"e"}},
	}
	for args, want := range map[string]string{
		"all|-bK":              "--become --ask-become-pass; all",
		"-e@f.yml|a|--lim|web": "--extra-vars=@f.yml --limit=web; a",
		"-be|a=1 b=2|x":        "--become --extra-vars=a=1 b=2; x",
		"--become|-l=web":      "--become --limit=web; ",
		"-e|-o x|--|-b":        "--extra-vars=-o x; -b",
		"-l|-1|-":              "--limit=-1; -",
		"--li|web":             "ambiguous option: --li could match --list-hosts, --limit",
		"--limt|web":           "unrecognized arguments: --limt. Did you mean '--limit'?",
		"-bz":                  "unrecognized arguments: -z",
		"-l|-b":                "argument --limit: expected one argument",
		"--become=no":          "argument --become: takes no value",
	} {
		normal, err := normalise(flags, strings.Split(args, "|"))
		got := strings.Join(normal.flags, " ") + "; " + strings.Join(normal.operands, " ")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", args, got, want)
		}
	}
}
