default:
  aliases: [d]
  short_description: Give another value in place of one that is undefined
  positional: default_value, boolean
  options:
    _input:
      description: A value that may be undefined.
      type: raw
      required: true
    default_value:
      description: The value to give in its place.
      type: raw
      default: ""
    boolean:
      description: Also replaces a value that is false or empty.
      type: bool
      default: false
  examples: |
    {{ http_port | default(80) }}
    # => 80

mandatory:
  short_description: Fail if a value is undefined, and otherwise give it
  positional: msg
  options:
    _input:
      description: A value that may be undefined.
      type: raw
      required: true
    msg:
      description: The message of the failure.
      type: str
  examples: |
    {{ {'port': 80}.port | mandatory('Set the port.') }}
    # => 80

ternary:
  short_description: Choose between two values by a condition
  positional: true_val, false_val, none_val
  options:
    _input:
      description: The condition.
      type: raw
      required: true
    true_val:
      description: The result if it is true.
      type: raw
      required: true
    false_val:
      description: The result if it is false.
      type: raw
      required: true
    none_val:
      description: The result if it is None. Without this, None counts as false.
      type: raw
  examples: |
    {{ (2 > 1) | ternary('started', 'stopped') }}
    # => "started"

type_debug:
  short_description: Name the type of a value
  options:
    _input:
      description: Any value.
      type: raw
      required: true
  examples: |
    {{ [80, 443] | type_debug }}
    # => "list"

bool:
  short_description: Read a value as true or false
  options:
    _input:
      description: A boolean, or one of yes, on, true, 1, no, off, false and 0 in any case. Anything else is deprecated.
      type: raw
      required: true
  examples: |
    {{ 'yes' | bool }}
    # => true

attr:
  short_description: Give an attribute of an object, and never a key of a mapping
  positional: name
  options:
    _input:
      description: The object.
      type: raw
      required: true
    name:
      description: The name of the attribute.
      type: str
      required: true
  examples: |
    {{ '2024-03-01 12:00:00' | to_datetime | attr('year') }}
    # => 2024

strftime:
  short_description: Write a time in a given format
  positional: second, utc
  options:
    _input:
      description: The format, with fields such as %Y and %H.
      type: str
      required: true
    second:
      description: The time in seconds since 1970. Without it, the time is now.
      type: float
    utc:
      description: Uses UTC in place of the controller's time zone.
      type: bool
      default: false
  examples: |
    {{ '%Y-%m-%d' | strftime(1700000000, utc=true) }}
    # => "2023-11-14"

to_datetime:
  short_description: Read text as a date and time
  positional: format
  options:
    _input:
      description: The text.
      type: str
      required: true
    format:
      description: The format of the text.
      type: str
      default: "%Y-%m-%d %H:%M:%S"
  examples: |
    {{ '01/03/2024' | to_datetime('%d/%m/%Y') }}
    # => "2024-03-01T00:00:00"

abs:
  short_description: Give a number without its sign
  options:
    _input: &number
      description: The number.
      type: float
      required: true
  examples: |
    {{ -5 | abs }}
    # => 5

int:
  short_description: Turn a value into a whole number
  positional: default, base
  options:
    _input:
      description: A number or text. A fraction is dropped.
      type: raw
      required: true
    default:
      description: The result if the value is not a number.
      type: raw
      default: 0
    base:
      description: The base in which text is written.
      type: int
      default: 10
  examples: |
    {{ '8080' | int }}
    # => 8080

float:
  short_description: Turn a value into a floating-point number
  positional: default
  options:
    _input:
      description: A number or text.
      type: raw
      required: true
    default:
      description: The result if the value is not a number.
      type: raw
      default: 0.0
  examples: |
    {{ '0.75' | float }}
    # => 0.75

round:
  short_description: Round a number
  positional: precision, method
  options:
    _input: *number
    precision:
      description: How many decimal places to keep.
      type: int
      default: 0
    method:
      description: Whether to round to the nearest, up or down. With common, a tie goes to the even digit.
      type: str
      default: common
      choices: [common, ceil, floor]
  examples: |
    {{ 7.846 | round(1) }}
    # => 7.8

log:
  short_description: Give the logarithm of a number
  positional: base
  options:
    _input: *number
    base:
      description: The base. Without it, the logarithm is the natural one.
      type: float
  examples: |
    {{ 1000 | log(10) }}
    # => 3.0

pow:
  short_description: Raise a number to a power
  positional: y
  options:
    _input: *number
    y:
      description: The exponent.
      type: float
      required: true
  examples: |
    {{ 2 | pow(10) }}
    # => 1024.0

root:
  short_description: Give a root of a number
  positional: base
  options:
    _input: *number
    base:
      description: Which root to take, such as 3 for the cube root.
      type: float
      default: 2
  examples: |
    {{ 81 | root }}
    # => 9.0

filesizeformat:
  short_description: Write a number of bytes with a unit and one decimal place
  positional: binary
  options:
    _input: *number
    binary:
      description: Counts in powers of 1024, with units such as MiB.
      type: bool
      default: false
  examples: |
    {{ 2500000 | filesizeformat }}
    # => "2.5 MB"

human_readable:
  short_description: Write a number of bytes with a unit, in powers of 1024
  positional: isbits, unit
  options:
    _input: *number
    isbits:
      description: Takes the number as bits.
      type: bool
      default: false
    unit:
      description: The first letter of the unit to use, such as M. Without it, the largest unit that fits is used.
      type: str
  examples: |
    {{ 1572864 | human_readable }}
    # => "1.50 MB"

human_to_bytes:
  short_description: Read a size with a unit as a number of bytes, in powers of 1024
  positional: default_unit, isbits
  options:
    _input:
      description: A size such as 512M or 1.5 GB.
      type: str
      required: true
    default_unit:
      description: The unit of a size that has none.
      type: str
    isbits:
      description: Expects a unit of bits, such as Mb.
      type: bool
      default: false
  examples: |
    {{ '2 GB' | human_to_bytes }}
    # => 2147483648

random:
  short_description: Pick an item of a list, or a number below a limit
  positional: start, step, seed
  options:
    _input:
      description: A list, or the whole number that the result stays below.
      type: raw
      required: true
    start:
      description: The least number that may be picked.
      type: int
      default: 0
    step:
      description: The distance between the numbers that may be picked.
      type: int
      default: 1
    seed:
      description: Gives the same result every time for the same seed, such as the host's name.
      type: raw
  examples: |
    {{ 60 | random(seed='web1') }}
    # => 52

community.general.to_time_unit:
  short_description: Add up a length of time in a given unit
  positional: unit
  options:
    _input: &span
      description: Amounts with units, parted by spaces. The units are ms, s, m, h, d, w, mo and y, or their names.
      type: str
      required: true
    unit:
      description: The unit of the result.
      type: str
      default: ms
    year: &year
      description: The number of days in a year.
      type: float
      default: 365
    month: &month
      description: The number of days in a month.
      type: float
      default: 30
  examples: |
    {{ '1h 30m' | community.general.to_time_unit(unit='m') }}
    # => 90.0

community.general.to_milliseconds:
  short_description: Add up a length of time in milliseconds
  options:
    _input: *span
    year: *year
    month: *month
  examples: |
    {{ '2s' | community.general.to_milliseconds }}
    # => 2000.0

community.general.to_seconds:
  short_description: Add up a length of time in seconds
  options:
    _input: *span
    year: *year
    month: *month
  examples: |
    {{ '1h 30m' | community.general.to_seconds }}
    # => 5400.0

community.general.to_minutes:
  short_description: Add up a length of time in minutes
  options:
    _input: *span
    year: *year
    month: *month
  examples: |
    {{ '1h 30m' | community.general.to_minutes }}
    # => 90.0

community.general.to_hours:
  short_description: Add up a length of time in hours
  options:
    _input: *span
    year: *year
    month: *month
  examples: |
    {{ '2d' | community.general.to_hours }}
    # => 48.0

community.general.to_days:
  short_description: Add up a length of time in days
  options:
    _input: *span
    year: *year
    month: *month
  examples: |
    {{ '2w' | community.general.to_days }}
    # => 14.0

community.general.to_weeks:
  short_description: Add up a length of time in weeks
  options:
    _input: *span
    year: *year
    month: *month
  examples: |
    {{ '21d' | community.general.to_weeks }}
    # => 3.0

community.general.to_months:
  short_description: Add up a length of time in months
  options:
    _input: *span
    year: *year
    month: *month
  examples: |
    {{ '90d' | community.general.to_months }}
    # => 3.0

community.general.to_years:
  short_description: Add up a length of time in years
  options:
    _input: *span
    year: *year
    month: *month
  examples: |
    {{ '730d' | community.general.to_years }}
    # => 2.0
