"""Records what Python's ast.literal_eval makes of seeded random text, for TestLiterals.

    python3 record_literals.py [COUNT] > literals.jsonl
"""
import ast
import json
import random
import sys
import warnings

PARTS = ["0", "1", "07", "1_0", "0x1F", "0o7", "0b1", "1.5", ".5", "1.", "e3", "e-2", "_", "-", "+", " ", ",", ", ", "[", "]", "(", ")",
         "{1: ", "{'k': ", "}", "'a'", '"b"', "'", '"', "'''", "r", "b", "u", "f", "\\", "\\n", "\\x41", "\\101", "\\u00e9", "é", "#",
         "True", "None", "true", "x", ".", ":", "[]", "{}", "()"]


def plain(value):
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, dict) and not any(isinstance(key, tuple) for key in value):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (dict, set, complex, type(...))):
        raise TypeError
    return value.decode() if isinstance(value, bytes) else value


warnings.simplefilter("ignore")
rng, seen, literals = random.Random(1), set(), 0
while len(seen) < (int(sys.argv[1]) if len(sys.argv) > 1 else 600):
    text = "".join(rng.choices(PARTS, k=rng.randrange(1, 7))).strip()
    text = rng.choice(["%s", "%s", "[%s]", "'%s'", "{'k': %s}"]) % text
    try:
        value = plain(ast.literal_eval(text))
    except (SyntaxError, ValueError):
        value = text
    except TypeError:
        continue
    if text not in seen and (value is not text or rng.random() < 0.2):
        seen.add(text)
        print(json.dumps([text, repr(value)]))
