"""hostvars, fetched from Shevek a host at a time."""

from collections.abc import Mapping

from shevek import core, wire

basedir = "."  # of the call in progress


class _Shared(Mapping):
    def __len__(self):
        return sum(1 for _ in self)

    def __deepcopy__(self, memo):
        return self


class HostVars(_Shared):
    def __init__(self):
        self._hosts = {}

    def __getitem__(self, host):
        if host not in self._hosts:
            written = wire.ask("variables", host=str(host))
            if written is None:
                raise KeyError(host)
            self._hosts[host] = _Host(written, self)
        return self._hosts[host]

    def __iter__(self):
        return iter(wire.ask("hosts") or [])

    def raw_get(self, host):
        return self[host].written


class _Host(_Shared):
    """One host's variables, evaluated among themselves."""

    def __init__(self, written, hostvars):
        written.pop("hostvars", None)
        self.written, self._templar = written, core.templar(core.data_loader(basedir), dict(written, hostvars=hostvars))

    def __getitem__(self, name):
        return core.evaluate_leniently(self._templar, self.written[name])

    def __contains__(self, name):
        return name in self.written

    def __iter__(self):
        return iter(self.written)
