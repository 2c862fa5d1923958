package report

import (
	"fmt"
	"strings"
	"time"

	"shevek/core/payload"
	"shevek/core/value"
)

// Scan prints what payload scan has found.
func (c *Console) Scan(hosts []payload.HostScan) {
	var folders, payloads, withSecrets, removed int
	for _, s := range hosts {
		folders += len(s.Found)
		removed += s.Removed
		for i, left := range s.Found {
			line := fmt.Sprintf("%s:%s (%s, %s old)", s.Host, Printable(left.Path), Printable(left.Owner), max(left.Age, 0).Round(time.Second))
			if i < s.Removed {
				line += ": removed"
			} else if left.InUse {
				line += ": in use"
			} else if left.Err != nil {
				line += ": cannot be read; try with --become"
			}
			c.Print(Plain, line)
			for _, file := range left.Files {
				colour := Plain
				what := fmt.Sprintf("not a payload, %d bytes", file.Size)
				if file.Err != nil {
					colour = Warned
					what = file.Err.Error()
				} else if file.Secret {
					withSecrets++
					colour = Failed
					what += ", SECRETS in its text"
				} else if file.Payload != nil {
					payloads++
					what = file.Payload.Module + ", no known secret"
					if secrets := file.Payload.Secrets(); len(secrets) > 0 {
						withSecrets++
						colour = Failed
						what = file.Payload.Module + ", SECRETS in " + strings.Join(secrets, ", ")
					}
				}
				c.Print(colour, "  "+Printable(file.Name+": "+what))
			}
		}
		if s.Err != nil {
			c.Error(fmt.Errorf("%s: %w", s.Host, s.Err))
		}
	}
	c.Print(Plain, fmt.Sprintf("hosts=%d folders=%d payloads=%d with_secrets=%d removed=%d", len(hosts), folders, payloads, withSecrets, removed))
}

// ScanData returns what payload scan has found, as --json gives it.
func ScanData(hosts []payload.HostScan) *value.Map {
	withError := func(m *value.Map, err error) *value.Map {
		if err != nil {
			m.Set("error", value.Str(err.Error()))
		}
		return m
	}
	byHost := value.NewMap(len(hosts))
	for _, s := range hosts {
		folders := &value.List{}
		for i, left := range s.Found {
			files := &value.List{}
			for _, file := range left.Files {
				m := value.NewMap(5).Set("name", value.Str(file.Name)).Set("size", value.NewInt(file.Size))
				if p := file.Payload; p != nil {
					m.Set("format", value.Str(string(p.Format))).Set("module", value.Str(p.Module)).Set("secrets", value.Strs(p.Secrets()))
				} else if file.Secret {
					m.Set("secrets", value.Strs([]string{payload.SourceName}))
				}
				files.Items = append(files.Items, withError(m, file.Err))
			}
			folders.Items = append(folders.Items, withError(value.NewMap(6).Set("path", value.Str(left.Path)).Set("owner", value.Str(left.Owner)).
				Set("age_seconds", value.NewInt(int64(left.Age.Seconds()))).Set("in_use", value.Bool(left.InUse)).Set("removed", value.Bool(i < s.Removed)).Set("files", files), left.Err))
		}
		byHost.Set(s.Host, withError(value.NewMap(2).Set("folders", folders), s.Err))
	}
	return byHost
}
