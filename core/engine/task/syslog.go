package task

import (
	"cmp"

	"shevek/core/config"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/value"
)

// logEntry returns the call's line for the host's system log, or nil. It is made here, where the run's secrets are known.
func (it *itemRun) logEntry(call module.Call) (*system.LogEntry, error) {
	off, err := it.Config.ForHost(it.setting).Bool(config.DefaultNoTargetSyslog, nil)
	if err != nil || off || it.NoLog {
		return nil, err
	}
	facility, _, err := it.setting("ansible_syslog_facility")
	if err != nil || it.replays() {
		return nil, err
	}
	return all.Modules().LogEntry(call, value.Text(cmp.Or(facility, it.Config.Get(config.DefaultSyslogFacility).Value)), it.Reader.Secrets), nil
}
