"""Records what PyYAML on libyaml writes for seeded random data, for TestYAMLFormat.

    python3 record_yaml.py [COUNT] > yaml_output.jsonl
"""
import datetime
import json
import random
import sys

import yaml

WORDS = ["a", "word", "two words", "yes", "null", "~", "1", "0644", "1e3", "1.5", "2020-01-02", "<<", "=", "---", "...", "é", "☃", "😀",
         "lorem ipsum dolor sit amet consectetur", "x" * 50, "{{ v }}", "http://h/p?q=1", "\u2028", "\x85", "\xa0", "\ufeff", "\x1b"]
WORDS += list("  \n\n\n\t-?:,#[]{}&*!|>'\"%@`\\") + [" "] * 8 + ["  ", ": ", " #", "- ", "\r\n"]
SCALARS = [None, True, False, 0, -7, 10**25, 1.5, 1e20, 1e-7, float("inf"), b"", b"\xff" * 70,
           datetime.date(2020, 1, 2), datetime.datetime(2020, 1, 2, 3, 4, 5)]
OPTIONS = {"indent": [3, 4, 12], "width": [-1, 5, 20, 1000], "default_style": list("'\"|>"), "explicit_start": [True],
           "explicit_end": [True], "line_break": ["\r\n"]}


class Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data):
        return not isinstance(data, (list, dict))


def text(rng):
    words = rng.choice([WORDS, WORDS[:2] + [" ", " ", "\n", WORDS[18]], WORDS[:3] + [" "]])
    return "".join(rng.choices(words, k=rng.choice([0, 1, 1, 1, 2, 3, 6, 25])))


def data(rng, depth, made):
    kind = rng.random()
    if depth == 0 or kind < 0.4:
        return text(rng) if rng.random() < 0.75 else rng.choice(SCALARS)
    if made and kind < 0.47:
        return rng.choice(made)
    items = [data(rng, depth - 1, made) for _ in range(rng.randrange(5))]
    if kind > 0.7:
        items = {text(rng) if rng.random() < 0.9 else rng.randrange(20): item for item in items}
    made.append(items)
    return items


rng = random.Random(1)
for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 300):
    value = data(rng, 3, [])
    options = {name: rng.choice(choices) for name, choices in OPTIONS.items() if rng.random() < 0.25}
    options.update(default_flow_style=rng.choice([None, None, False, False, True]), sort_keys=rng.random() < 0.8,
                   allow_unicode=rng.random() < 0.9, canonical=rng.random() < 0.03)
    source = yaml.dump(value, Dumper=Dumper, sort_keys=False, default_flow_style=False, width=-1)
    print(json.dumps({"source": source, "options": options, "output": yaml.dump(value, Dumper=Dumper, **options)}))
