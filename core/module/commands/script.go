package commands

import (
	_ "embed"
	"strings"

	"shevek/core/module"
	"shevek/core/python/shlex"
	"shevek/core/system"
)

//go:embed script.yml
var scriptDoc string

// Script is the script module.
func Script() module.Definition { return module.Define(scriptDoc, runScript) }

type scriptArgs struct {
	Creates string `arg:"creates"`
	Removes string `arg:"removes"`
	Line    string `arg:"cmd"`
}

// ScriptPath stands for the script's path in the command line that the script action
// gives to its module.
const ScriptPath = "\x00"

// runScript is the node's half of script. If the guards allow, it puts the script on
// the node, and gives as Script a command that runs it and then removes it. The line
// itself is in a file, because it may be secret. In case that command never runs, the
// session's cleaner removes both at its end, unless its cleanups are cancelled.
func runScript(t *module.Context, a scriptArgs) (module.Result, error) {
	if t.Upload == nil {
		return module.Result{}, module.Failf("The call has no script to run.")
	}
	guards, err := t.Expand([]string{a.Creates, a.Removes})
	if err != nil {
		return module.Result{}, err
	}
	var answer system.Answer
	if a.Creates != "" || a.Removes != "" { // without them a script also runs where files cannot be seen
		answer, err = t.Read(system.Query{Paths: []system.PathQuery{{Path: guards[0]}, {Path: guards[1]}}})
	}
	switch {
	case err != nil:
		return module.Result{}, err
	case a.Creates != "" && answer.Paths[0].Followed() != nil:
		return module.Result{Skipped: true, Data: module.Fields("msg", a.Creates+" exists, matching creates option")}, nil
	case a.Removes != "" && answer.Paths[1].Followed() == nil:
		return module.Result{Skipped: true, Data: module.Fields("msg", a.Removes+" does not exist, matching removes option")}, nil
	case t.Check && a.Creates == "" && a.Removes == "":
		return module.Result{Skipped: true, Data: module.Fields("msg", "Check mode is not supported for this task.")}, nil
	case t.Check:
		return module.Result{Changed: true}, nil
	}
	if err := t.ScratchForPrograms(); err != nil {
		return module.Result{}, err
	}
	script, err := t.SaveScratch(t.Upload.Name, t.Upload.Open)
	if err != nil {
		return module.Result{}, err
	}
	line := "trap " + shlex.Quote(system.RemovalScript(t.ScratchDir)) + " EXIT\ntrap exit HUP INT TERM\n" +
		strings.ReplaceAll(a.Line, ScriptPath, shlex.Quote(script)) + "\n"
	launcher := script + ".run"
	if err := t.Write(system.Chmod{Path: script, Perm: 0o700}, system.Create{Path: launcher, Content: strings.NewReader(line), Private: true, Unsynced: true}); err != nil {
		return module.Result{}, err
	}
	t.HandOverScratch()
	return module.Result{Script: ". " + shlex.Quote(launcher)}, nil
}

// CutWord splits a command line after its first word, which it unquotes.
func CutWord(line string) (word, rest string, err error) {
	line = strings.TrimSpace(line)
	for end := 1; end <= len(line); end++ {
		if end < len(line) && !strings.ContainsAny(line[end:end+1], " \t\r\n") {
			continue
		}
		var words []string
		if words, err = shlex.Split(line[:end]); err == nil {
			return words[0], line[end:], nil
		}
	}
	return "", "", err
}
