package inventory

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"shevek/core/atomicfile"
	"shevek/core/config"
	"shevek/core/value"
)

const (
	answerPrefix = "script-"
	// keptFor is how long an answer that nobody renews stays on disk. It may hold secrets.
	keptFor = 30 * 24 * time.Hour
)

// answer is what a script has printed, by the arguments of each call.
type answer map[string][]byte

func (a answer) replay(_ context.Context, call string) (string, error) {
	text, ok := a[call]
	if !ok {
		return "", value.Problemf(nil, "The cached answer of the inventory script is incomplete.").WithRemedy("Use --flush-cache.")
	}
	return string(text), nil
}

// readCachedScript uses the last answer while it is young enough, or on request when the script fails.
func (f *file) readCachedScript() error {
	maxAge := time.Duration(f.Config.Int(config.InventoryCacheAge)) * time.Second
	file, err := f.answerFile()
	if err != nil {
		return err
	}
	kept, age := f.readAnswer(file)
	if kept != nil && age >= 0 && age < maxAge && !f.AskAfresh {
		f.Verbose(2, "Using what %s answered %s ago", f.name, age.Round(time.Second))
		return f.readAnswers(kept.replay)
	}
	fresh, err := f.askScript()
	switch {
	case err == nil:
		if err := writeAnswer(file, fresh, max(maxAge, keptFor)); err != nil {
			f.warnf(nil, "The answer of %s is not cached: %v.", f.name, err)
		}
		return f.readAnswers(fresh.replay)
	case kept == nil || !f.Config.Bool(config.InventoryFallback) || f.ctx.Err() != nil:
		return err
	}
	f.Warn(value.Because(err, nil, fmt.Sprintf("Using the last good answer of %s, which is %s old", f.name, age.Round(time.Second))))
	return f.readAnswers(kept.replay)
}

// askScript reads the script into an inventory of its own, so that a failure half way leaves nothing behind.
func (f *file) askScript() (answer, error) {
	trial := *f
	trial.loader = &loader{Inventory: newInventory(f.Options), ctx: f.ctx}
	given := answer{}
	var mu sync.Mutex
	err := trial.readAnswers(func(ctx context.Context, call string) (string, error) {
		text, err := f.runScript(ctx, call)
		mu.Lock()
		defer mu.Unlock()
		given[call] = []byte(text)
		return text, err
	})
	return given, err
}

// answerFile is named for all that is known to decide the answer. With another AWS_PROFILE, say,
// the same script lists other hosts.
func (f *file) answerFile() (string, error) {
	script, err := os.ReadFile(f.absolute(f.name))
	if err != nil {
		return "", err
	}
	environ := slices.DeleteFunc(slices.Clone(f.Config.Environ()), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		if f.Config.IsSet(config.InventoryCacheEnv) {
			return !matchesAny(f.Config.List(config.InventoryCacheEnv), name)
		}
		return matchesAny(sessionVariables(), name)
	})
	slices.Sort(environ)
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %x", f.absolute(f.name), f.Config.Dir(), environ, sha256.Sum256(script)))
	return filepath.Join(f.Config.String(config.InventoryCacheDir), fmt.Sprintf("%s%x.json", answerPrefix, key)), nil
}

// sessionVariables differ between two terminals of one user, or are Shevek's own.
func sessionVariables() []string {
	return strings.Fields(`_ SHLVL PWD OLDPWD COLUMNS LINES TERM TERM_* COLORTERM NO_COLOR DISPLAY WINDOWID TMUX TMUX_PANE STY
		SSH_CLIENT SSH_CONNECTION SSH_TTY SSH_AUTH_SOCK SSH_AGENT_PID GPG_TTY XDG_SESSION_* INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID SHEVEK_*`)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // a bad pattern matches nothing
		return matches
	})
}

// readAnswer returns nil if there is none to use. An answer may hold templates, so it must be the user's own.
func (f *file) readAnswer(path string) (kept answer, age time.Duration) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0
	}
	var info fs.FileInfo
	if err == nil {
		defer file.Close()
		info, err = file.Stat()
	}
	if err == nil && (int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() || info.Mode()&0o022 != 0) {
		err = errors.New("another user can change it")
	}
	if err == nil {
		err = json.NewDecoder(file).Decode(&kept)
	}
	if err != nil {
		f.warnf(nil, "The cached answer of %s in %s is not used: %v.", f.name, path, err)
		return nil, 0
	}
	return kept, time.Since(info.ModTime())
}

// writeAnswer also removes the answers that are older than limit.
func writeAnswer(path string, given answer, limit time.Duration) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, _ := os.ReadDir(dir) // the write reports a bad folder
	for _, entry := range entries {
		isAnswer := strings.HasPrefix(entry.Name(), answerPrefix) && len(entry.Name()) == len(filepath.Base(path))
		if info, err := entry.Info(); err == nil && isAnswer && time.Since(info.ModTime()) > limit {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // another run may have done so
		}
	}
	data, err := json.Marshal(given)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data, atomicfile.Options{Deny: atomicfile.Private, Unsynced: true})
}
