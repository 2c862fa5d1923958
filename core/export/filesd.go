package export

import (
	"context"
	"errors"
	"net"
	"strconv"
	"strings"

	"shevek/core/config"
	"shevek/core/inventory"
	"shevek/core/value"
)

var (
	notInLabel = value.LazyRegexp(`^[0-9]|[^a-zA-Z0-9_]`)
	address    = value.LazyRegexp(`^[\w:][\w.:-]*(?:%\w[\w.-]*)?$`)
)

// FileSD returns targets for Prometheus's file_sd_configs, with the fields as labels. port is
// a number, a variable that holds one, or "" for none. Hosts that lack that variable are left out.
func (e *Exporter) FileSD(ctx context.Context, port string) ([]byte, error) {
	hosts, err := e.listedHosts()
	if err != nil {
		return nil, err
	}
	labelOf, err := labelNames(e.Fields)
	if err != nil {
		return nil, err
	}
	rows, err := forEach(ctx, e, hosts, func(h host) (*value.Map, error) {
		target, err := h.target(port)
		if err != nil || target == "" {
			return nil, err
		}
		row, err := h.labels()
		return row.Set("", value.Str(target)), err
	})
	if err != nil {
		return nil, err
	}
	var groups []value.Value
	for i, row := range rows {
		if row == nil {
			continue
		}
		labels := value.NewMap(row.Len()+1).Set("inventory_hostname", value.Str(hosts[i].Name)).
			Set("group_names", value.Str(","+strings.Join(e.View.GroupNames(hosts[i]), ",")+","))
		for name, v := range row.All() {
			if label := labelOf[name]; label != "" && !labels.Has(label) {
				labels.Set(label, v)
			}
		}
		target, _ := row.Get("")
		groups = append(groups, value.NewMap(2).Set("targets", value.NewList(target)).Set("labels", labels))
	}
	if len(groups) == 0 && len(hosts) > 0 {
		return nil, value.Problemf(nil, "No host has '%s', the variable of --port.", port)
	}
	if err := e.checkFields(hosts, rows); err != nil {
		return nil, err
	}
	out, err := value.JSON{Indent: "  "}.Append(nil, value.NewList(groups...))
	return append(out, '\n'), err
}

// labelNames gives each field the name that Prometheus allows.
func labelNames(fields []string) (map[string]string, error) {
	labelOf := map[string]string{}
	fieldOf := map[string]string{}
	for _, name := range fields {
		label := notInLabel().ReplaceAllString(name, "_")
		if other := fieldOf[label]; other != "" && other != name {
			return nil, value.Problemf(nil, "'%s' and '%s' would both be the label %s.", other, name, label)
		}
		fieldOf[label] = name
		labelOf[name] = label
	}
	return labelOf, nil
}

// labels returns the fields as text, less the secrets.
func (h host) labels() (*value.Map, error) {
	row := &value.Map{}
	for _, name := range h.Fields {
		v, err := h.needed(name)
		if errors.Is(err, errSecret) {
			h.noteWithheld(name)
			continue
		}
		if err != nil {
			return row, err
		}
		label, err := text(v)
		if err != nil {
			return row, err
		}
		if v != nil {
			row.Set(name, value.Str(label))
		}
	}
	return row, nil
}

func (h host) target(port string) (string, error) {
	if _, err := strconv.Atoi(port); err != nil && port != "" {
		v, err := h.needed(port)
		if err != nil || value.IsNull(v) {
			return "", err
		}
		port = value.Text(v)
	}
	name, err := h.address(h.settings(nil))
	switch {
	case err != nil:
		return "", err
	case port == "":
		return name, nil
	}
	return net.JoinHostPort(name, port), checkPort(h.Host, port)
}

func checkPort(h *inventory.Host, port string) error {
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return value.Problemf(nil, "The port of %s, %q, is not a number from 1 to 65535.", h.Name, port)
	}
	return nil
}

// address is where a run would connect to.
func (h host) address(settings config.Host) (string, error) {
	name, err := settings.String(config.SSHHost, nil)
	if err == nil && !address().MatchString(name) {
		err = value.Problemf(nil, "The address of %q, %q, is not a host name or an IP address.", h.Name, name).WithRemedy("Correct it, or leave the host out with --limit.")
	}
	return name, err
}
