"""Says which of the texts in texts.json Jinja can parse."""

import json

import jinja2


def parses(text):
    try:
        jinja2.Environment().parse(text)
    except jinja2.TemplateSyntaxError:
        return False
    return True


with open("texts.json") as texts:
    print(json.dumps([parses(text) for text in json.load(texts)]))
