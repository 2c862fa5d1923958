list:
  short_description: Give the terms as they are
  options:
    _terms:
      description: Any values.
      type: list
      required: true
  examples: |
    {{ query('list', 'a', ['b', 'c']) }}
    # => ["a", ["b", "c"]]

items:
  short_description: Give the terms, with each list among them replaced by its items
  options:
    _terms:
      description: Any values. Lists are opened one level deep.
      type: list
      required: true
  examples: |
    {{ query('items', 'a', ['b', 'c']) }}
    # => ["a", "b", "c"]

indexed_items:
  short_description: Pair each item with its place, from 0
  options:
    _terms:
      description: Any values. Lists are opened one level deep.
      type: list
      required: true
  examples: |
    {{ query('indexed_items', ['a', 'b']) }}
    # => [[0, "a"], [1, "b"]]

dict:
  short_description: Give an item with a key and a value for each entry of mappings
  options:
    _terms:
      description: The mappings.
      type: list
      required: true
  examples: |
    {{ query('dict', {'http': 80}) }}
    # => [{"key": "http", "value": 80}]

nested:
  short_description: List every way to take one item from each of some lists
  options:
    _terms: &lists
      description: The lists.
      type: list
      required: true
  examples: |
    {{ query('nested', ['ada', 'bo'], ['read']) }}
    # => [["ada", "read"], ["bo", "read"]]

together:
  short_description: Pair the items of lists by their place, with None where a list has ended
  options:
    _terms: *lists
  examples: |
    {{ query('together', ['http', 'https'], [80, 443]) }}
    # => [["http", 80], ["https", 443]]

subelements:
  short_description: Pair each item with each element of a list within it
  options:
    _terms:
      description: A list or a mapping of items, and then the key of the inner list. A third term may be a mapping in which skip_missing passes over items that lack the key.
      type: list
      required: true
  examples: |
    {{ query('subelements', [{'name': 'ada', 'groups': ['adm', 'dev']}], 'groups') }}
    # => [[{"name": "ada"}, "adm"], [{"name": "ada"}, "dev"]]

sequence:
  short_description: Count, and give each number as text
  options:
    _terms:
      description: Ranges, each written as START-END/STRIDE:FORMAT of which only END is needed, or as words such as start=1 end=5.
      type: list
    start:
      description: The first number.
      type: int
      default: 1
    end:
      description: The last number.
      type: int
    count:
      description: How many numbers to give, in place of end.
      type: int
    stride:
      description: The step, which is negative to count down.
      type: int
      default: 1
    format:
      description: How to write each number, with one % field.
      type: str
      default: "%d"
  examples: |
    {{ query('sequence', end=3, format='web%02d') }}
    # => ["web01", "web02", "web03"]

random_choice:
  short_description: Pick one of the terms at random
  options:
    _terms:
      description: The values to pick from.
      type: list
      required: true
  examples: |
    {{ lookup('random_choice', 'ntp1', 'ntp2') in ['ntp1', 'ntp2'] }}
    # => true

community.general.cartesian:
  short_description: List every way to take one item from each of some lists
  options:
    _terms: *lists
  examples: |
    {{ query('community.general.cartesian', ['tcp', 'udp'], [53]) }}
    # => [["tcp", 53], ["udp", 53]]

community.general.flattened:
  short_description: Give the terms, with lists at any depth replaced by their items
  options:
    _terms:
      description: Any values.
      type: list
      required: true
  examples: |
    {{ query('community.general.flattened', [1, [2, [3]]]) }}
    # => [1, 2, 3]

community.general.random_string:
  short_description: Make random text from chosen kinds of character
  options:
    length:
      description: The length of the text.
      type: int
      default: 8
    upper:
      description: Allows capital letters.
      type: bool
      default: true
    lower:
      description: Allows small letters.
      type: bool
      default: true
    numbers:
      description: Allows digits.
      type: bool
      default: true
    special:
      description: Allows punctuation.
      type: bool
      default: true
    min_upper:
      description: The least number of capital letters.
      type: int
      default: 0
    min_lower:
      description: The least number of small letters.
      type: int
      default: 0
    min_numeric:
      description: The least number of digits.
      type: int
      default: 0
    min_special:
      description: The least number of punctuation marks.
      type: int
      default: 0
    override_special:
      description: The characters that count as punctuation.
      type: str
    override_all:
      description: The only characters to use, whatever the other options allow.
      type: str
    ignore_similar_chars:
      description: Leaves out characters that look alike.
      type: bool
      default: false
    similar_chars:
      description: The characters that look alike.
      type: str
      default: il1LoO0
    base64:
      description: Gives the text in Base64.
      type: bool
      default: false
  examples: |
    {{ lookup('community.general.random_string', length=16, special=false) | length }}
    # => 16
