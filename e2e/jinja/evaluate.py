"""An action plugin that evaluates many templates in one task."""

import json
import os
import signal

from ansible.plugins.action import ActionBase
from ansible.template import trust_as_template


def outcome_of_error(error):
    kind = type(error).__name__
    if kind == "AnsibleUndefinedVariable":
        return "! undefined: " + str(error)
    return "! omitted" if kind == "AnsibleValueOmittedError" else "! error"


class TooSlow(BaseException):
    pass


def give_up(*_):
    raise TooSlow()


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        self.task_vars = task_vars
        signal.signal(signal.SIGALRM, give_up)
        with open("requests.json") as requests:
            outcomes = [self.outcome(**request) for request in json.load(requests)]
        with open("outcomes.json", "w") as out:
            json.dump(outcomes, out)
        return {}

    def outcome(self, kind, text, options=None):
        signal.alarm(30)
        try:
            if kind == "file":
                return repr(self.render_file(text, options))
            evaluate = {
                "template": self._templar.template,
                "expression": self._templar.evaluate_expression,
                "condition": self._templar.evaluate_conditional,
            }[kind]
            return repr(evaluate(trust_as_template(text)))
        except TooSlow:
            return "! no answer in 30 seconds"
        except Exception as error:
            return outcome_of_error(error)
        finally:
            signal.alarm(0)

    def render_file(self, text, options):
        """Run the real template action, and read what it wrote."""
        with open("templates/case.j2", "w", newline="") as source:
            source.write(text)
        task = self._task.copy()
        task.args = dict(options, src="case.j2", dest=os.path.abspath("case.out"))
        result = self._shared_loader_obj.action_loader.get(
            "ansible.builtin.template",
            task=task,
            connection=self._connection,
            play_context=self._play_context,
            loader=self._loader,
            templar=self._templar,
            shared_loader_obj=self._shared_loader_obj,
        ).run(task_vars=self.task_vars)
        if result.get("failed"):
            raise RuntimeError(result)
        with open("case.out", newline="") as rendered:
            return rendered.read()
