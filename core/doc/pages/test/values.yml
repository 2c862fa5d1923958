defined:
  short_description: Say whether a value is defined
  options:
    _input:
      description: A value that may be undefined.
      type: raw
      required: true
  examples: |
    {{ {'port': 80}.port is defined }}
    # => true

undefined:
  short_description: Say whether a value is undefined
  options:
    _input:
      description: A value that may be undefined.
      type: raw
      required: true
  examples: |
    {{ {'port': 80}.host is undefined }}
    # => true

none:
  short_description: Say whether a value is None
  options:
    _input: &any
      description: Any value.
      type: raw
      required: true
  examples: |
    {{ '' is none }}
    # => false

boolean:
  short_description: Say whether a value is a boolean
  options:
    _input: *any
  examples: |
    {{ 'yes' is boolean }}
    # => false

integer:
  short_description: Say whether a value is a whole number, and not a boolean
  options:
    _input: *any
  examples: |
    {{ 8080 is integer }}
    # => true

float:
  short_description: Say whether a value is a floating-point number
  options:
    _input: *any
  examples: |
    {{ 0.5 is float }}
    # => true

string:
  short_description: Say whether a value is text
  options:
    _input: *any
  examples: |
    {{ '8080' is string }}
    # => true

number:
  short_description: Say whether a value is a number
  options:
    _input: *any
  examples: |
    {{ '8080' is number }}
    # => false

mapping:
  short_description: Say whether a value is a mapping
  options:
    _input: *any
  examples: |
    {{ {'port': 80} is mapping }}
    # => true

iterable:
  aliases: [sequence]
  short_description: Say whether a value has items, as lists, mappings and text do
  options:
    _input: *any
  examples: |
    {{ [80, 443] is iterable }}
    # => true

callable:
  short_description: Say whether a value can be called, as a function or a macro can
  options:
    _input: *any
  examples: |
    {{ range is callable }}
    # => true

escaped:
  short_description: Say whether a value is marked as safe HTML
  options:
    _input: *any
  examples: |
    {{ ('<b>' | escape) is escaped }}
    # => true

"true":
  short_description: Say whether a value is the boolean true itself
  options:
    _input: *any
  examples: |
    {{ 1 is true }}
    # => false

"false":
  short_description: Say whether a value is the boolean false itself
  options:
    _input: *any
  examples: |
    {{ (1 > 2) is false }}
    # => true

truthy:
  short_description: Say whether a value counts as true
  positional: convert_bool
  options:
    _input: *any
    convert_bool: &convert_bool
      description: First reads words such as yes and off as true or false.
      type: bool
      default: false
  examples: |
    {{ 'off' is truthy(convert_bool=true) }}
    # => false

falsy:
  short_description: Say whether a value counts as false, as zero, None and what is empty do
  positional: convert_bool
  options:
    _input: *any
    convert_bool: *convert_bool
  examples: |
    {{ [] is falsy }}
    # => true

odd:
  short_description: Say whether a number is odd
  options:
    _input: &whole
      description: The number.
      type: int
      required: true
  examples: |
    {{ 3 is odd }}
    # => true

even:
  short_description: Say whether a number is even
  options:
    _input: *whole
  examples: |
    {{ 3 is even }}
    # => false

divisibleby:
  short_description: Say whether a number divides by another with no remainder
  positional: num
  options:
    _input: *whole
    num:
      description: The divisor.
      type: int
      required: true
  examples: |
    {{ 4096 is divisibleby(512) }}
    # => true

nan:
  aliases: [isnan]
  short_description: Say whether a value is the floating-point value NaN
  options:
    _input: *any
  examples: |
    {{ ('nan' | float) is nan }}
    # => true

filter:
  short_description: Say whether there is a filter of a given name
  options:
    _input:
      description: The name.
      type: str
      required: true
  examples: |
    {{ 'to_json' is filter }}
    # => true

test:
  short_description: Say whether there is a test of a given name
  options:
    _input:
      description: The name.
      type: str
      required: true
  examples: |
    {{ 'version' is test }}
    # => true

all:
  short_description: Say whether every item of a list is true
  options:
    _input:
      description: The list.
      type: list
      required: true
  examples: |
    {{ [true, false] is all }}
    # => false

any:
  short_description: Say whether at least one item of a list is true
  options:
    _input:
      description: The list.
      type: list
      required: true
  examples: |
    {{ [true, false] is any }}
    # => true

vault_encrypted:
  short_description: Say whether a value was written with the tag !vault
  options:
    _input: *any
  examples: |
    {{ 'plain text' is vault_encrypted }}
    # => false

sameas:
  short_description: Say whether two values are the same list or mapping, or equal scalars of one type
  positional: other
  options:
    _input: &left
      description: The value on the left.
      type: raw
      required: true
    other:
      description: The value on the right.
      type: raw
      required: true
  examples: |
    {{ 0 is sameas(false) }}
    # => false

in:
  short_description: Say whether a value is in a list, a mapping or text
  positional: seq
  options:
    _input:
      description: The item, key or text to look for.
      type: raw
      required: true
    seq:
      description: Where to look.
      type: raw
      required: true
  examples: |
    {{ 443 is in([80, 443]) }}
    # => true

contains:
  short_description: Say whether a list, a mapping or text has a value in it
  positional: value
  options:
    _input:
      description: Where to look.
      type: raw
      required: true
    value:
      description: The item, key or text to look for.
      type: raw
      required: true
  examples: |
    {{ [80, 443] is contains(22) }}
    # => false

subset:
  aliases: [issubset]
  short_description: Say whether every item of a list is in another
  positional: b
  options:
    _input:
      description: The list.
      type: list
      required: true
    b:
      description: The other list.
      type: list
      required: true
  examples: |
    {{ [80] is subset([80, 443]) }}
    # => true

superset:
  aliases: [issuperset]
  short_description: Say whether a list has every item of another
  positional: b
  options:
    _input:
      description: The list.
      type: list
      required: true
    b:
      description: The other list.
      type: list
      required: true
  examples: |
    {{ [80, 443] is superset([80]) }}
    # => true

eq:
  aliases: [equalto, "=="]
  short_description: Say whether two values are equal
  positional: b
  options:
    _input: *left
    b: &b
      description: The value on the right.
      type: raw
      required: true
  examples: |
    {{ 80 is eq(80) }}
    # => true

ne:
  aliases: ["!="]
  short_description: Say whether two values differ
  positional: b
  options:
    _input: *left
    b: *b
  examples: |
    {{ 80 is ne('80') }}
    # => true

lt:
  aliases: [lessthan, "<"]
  short_description: Say whether a value is less than another
  positional: b
  options:
    _input: *left
    b: *b
  examples: |
    {{ 80 is lt(1024) }}
    # => true

le:
  aliases: ["<="]
  short_description: Say whether a value is less than another, or equal to it
  positional: b
  options:
    _input: *left
    b: *b
  examples: |
    {{ 1024 is le(1024) }}
    # => true

gt:
  aliases: [greaterthan, ">"]
  short_description: Say whether a value is greater than another
  positional: b
  options:
    _input: *left
    b: *b
  examples: |
    {{ 80 is gt(1024) }}
    # => false

ge:
  aliases: [">="]
  short_description: Say whether a value is greater than another, or equal to it
  positional: b
  options:
    _input: *left
    b: *b
  examples: |
    {{ 1024 is ge(1024) }}
    # => true
