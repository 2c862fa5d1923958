"""Records how PyYAML and Python's json read some texts, for TestYAML, TestYAMLSyntaxErrors and TestJSON.

    python3 record_input.py > input.jsonl
"""
import json

import yaml

YAML = [
    "", "# nothing", "[yes, No, ON, off, y, n, ~, Null, '', 'yes']",
    "[0644, 0o644, 0x1F, 0b11, 1_000, 1:30, -1:30:00, 09, +1, 123456789012345678901234567890]",
    "[1e3, 1.0e+3, 1.0e3, .5, -.5, 1., -.inf, .NaN, 1:30.5, 1_0.0, 1e-7, 1.0e-7, 1.0e+16]",
    "[2020-01-02, 2020-1-2, 2020-01-02 03:04:05, 2020-01-02t03:04:05.25Z, 2020-01-02 03:04:05 -5, 2020-01-02T03:04:05+01:30]",
    "[!!str 1, !!int '2', !!float '3', !!bool 'yes', !!null x, !!binary aGk=]",
    "{1: a, 1.0: b, true: c, '1': d, null: e, 2020-01-02: f}",
    "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {w: 0, <<: [*a, *b], z: 3}",
    "a: |\n  one\n   two\n\nb: >-\n  one\n  two\n\n  three\nc: plain\n  text",
    "!!omap [a: 1, b: 2]", r'"\/ \e \x41 \u00e9 \U0001F600 \0"', "[http://h/?a=1, b?]", "%YAML 1.2\n---\na: yes",
    "a: 1\r\nb:\r\n  - x\r\n", "[\"it's\", 'say \"x\"', \"both ' \\\"\"]",
    # Faults.
    "a: b: c", "a:\n  - b\n c: d", "a:\n\tb: 1", "a: [1, 2\nb: 3", "a: 'open\nb: 1\n", 'a: "\\q"', "x: 1\ny: {{ v }} z",
    "a: 1\nb: *nothing", "a: 1\n\n\n\n\nb\nc: 2", "é: [1}", "- a\nb: 1", "a: @x", "a: 1\nb: !nothing x", "a: {{ v }}",
]
JSON = [
    '{"b": 1, "a": [true, false, null], "b": 2}', "[0, -0, -0.0, 1e3, 1E-2, 1.5, 123456789012345678901234567890, 1e999]",
    "[NaN, Infinity, -Infinity]", r'"\u00e9 \ud83d\ude00 \/ \b\f\n\r\t \udcff"', ' \n{ } ', '"é \x7f"',
    "", "[1 2]", '{"a" 1}', "{a: 1}", "01", "1.", '"open', '{\n  "a": tru\n}', "[1]\nx",
]

for text in YAML:
    try:
        result = {"repr": repr(yaml.load(text, yaml.CSafeLoader))}
    except yaml.MarkedYAMLError as e:
        result = {"line": e.problem_mark.line + 1, "column": e.problem_mark.column + 1}
    print(json.dumps({"format": "yaml", "text": text, **result}))
for text in JSON:
    try:
        value = json.loads(text)
        result = {"repr": repr(value), "dumped": json.dumps(value, indent=2, sort_keys=True)}
    except json.JSONDecodeError as e:
        result = {"line": e.lineno, "column": e.colno}
    print(json.dumps({"format": "json", "text": text, **result}))
