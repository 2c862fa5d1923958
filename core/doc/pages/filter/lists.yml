length:
  aliases: [count]
  short_description: Count the items of a list or a mapping, or the characters of text
  options:
    _input:
      description: A list, a mapping or text.
      type: raw
      required: true
  examples: |
    {{ ['web1', 'web2'] | length }}
    # => 2

list:
  short_description: Turn a value into a list
  options:
    _input:
      description: Something with items. Text gives its characters, and a mapping its keys.
      type: raw
      required: true
  examples: |
    {{ {'http': 80, 'https': 443} | list }}
    # => ["http", "https"]

first:
  short_description: Give the first item of a list
  options:
    _input:
      description: The list. If it is empty, the result is undefined.
      type: list
      required: true
  examples: |
    {{ ['web1', 'web2'] | first }}
    # => "web1"

last:
  short_description: Give the last item of a list
  options:
    _input:
      description: The list. If it is empty, the result is undefined.
      type: list
      required: true
  examples: |
    {{ ['web1', 'web2'] | last }}
    # => "web2"

reverse:
  short_description: Turn a list or text back to front
  options:
    _input:
      description: A list or text.
      type: raw
      required: true
  examples: |
    {{ [1, 2, 3] | reverse }}
    # => [3, 2, 1]

join:
  short_description: Join the items of a list into text
  positional: d, attribute
  options:
    _input: &list
      description: The list.
      type: list
      required: true
    d:
      description: What to put between the items.
      type: str
      default: ""
    attribute: &attribute
      description: Uses this key of each item in place of the item. Dots lead into nested keys.
      type: str
  examples: |
    {{ ['web1', 'web2'] | join(',') }}
    # => "web1,web2"

sort:
  short_description: Sort a list
  positional: reverse, case_sensitive, attribute
  options:
    _input: *list
    reverse: &reverse
      description: Gives the opposite order.
      type: bool
      default: false
    case_sensitive: &case_sensitive
      description: Treats upper and lower case as different.
      type: bool
      default: false
    attribute:
      description: Sorts by this key of each item, or by several that are parted by commas.
      type: str
  examples: |
    {{ ['web2', 'db1', 'Web1'] | sort }}
    # => ["db1", "Web1", "web2"]

unique:
  short_description: Drop the items of a list that repeat an earlier one
  positional: case_sensitive, attribute
  options:
    _input: *list
    case_sensitive: *case_sensitive
    attribute: *attribute
  examples: |
    {{ [80, 443, 80] | unique }}
    # => [80, 443]

min:
  short_description: Give the least item of a list
  positional: case_sensitive, attribute
  options:
    _input: *list
    case_sensitive: *case_sensitive
    attribute:
      description: Compares this key of each item. The result is still the whole item.
      type: str
  examples: |
    {{ [8, 2, 4] | min }}
    # => 2

max:
  short_description: Give the greatest item of a list
  positional: case_sensitive, attribute
  options:
    _input: *list
    case_sensitive: *case_sensitive
    attribute:
      description: Compares this key of each item. The result is still the whole item.
      type: str
  examples: |
    {{ [8, 2, 4] | max }}
    # => 8

sum:
  short_description: Add up the items of a list
  positional: attribute, start
  options:
    _input: *list
    attribute: *attribute
    start:
      description: The value that the items are added to.
      type: raw
      default: 0
  examples: |
    {{ [{'cpus': 2}, {'cpus': 4}] | sum(attribute='cpus') }}
    # => 6

groupby:
  short_description: Group items by a key, as sorted pairs of a value and its items
  positional: attribute, default, case_sensitive
  options:
    _input: &records
      description: A list of mappings.
      type: list
      required: true
    attribute:
      description: The key to group by. Every item must have it.
      type: str
      required: true
    default:
      description: It is accepted and has no effect, as in ansible-core 2.19.
      type: raw
    case_sensitive: *case_sensitive
  examples: |
    {{ [{'os': 'debian', 'id': 1}, {'os': 'alpine', 'id': 2}] | groupby('os') }}
    # => [["alpine", [{"os": "alpine", "id": 2}]], ["debian", [{"os": "debian", "id": 1}]]]

batch:
  short_description: Cut a list into lists of a given length
  positional: linecount, fill_with
  options:
    _input: *list
    linecount:
      description: The number of items in each list.
      type: int
      required: true
    fill_with:
      description: A value to fill up the last list with.
      type: raw
  examples: |
    {{ [1, 2, 3, 4, 5] | batch(2) }}
    # => [[1, 2], [3, 4], [5]]

slice:
  short_description: Cut a list into a given number of lists
  positional: slices, fill_with
  options:
    _input: *list
    slices:
      description: The number of lists.
      type: int
      required: true
    fill_with:
      description: A value to add to each list that has no extra item.
      type: raw
  examples: |
    {{ [1, 2, 3, 4, 5] | slice(2) }}
    # => [[1, 2, 3], [4, 5]]

flatten:
  short_description: Replace the lists within a list by their items
  positional: levels, skip_nulls
  options:
    _input: *list
    levels:
      description: How many levels to open. Without it, all are opened.
      type: int
    skip_nulls:
      description: Drops None, and the texts None and null.
      type: bool
      default: true
  examples: |
    {{ [1, [2, [3]]] | flatten }}
    # => [1, 2, 3]

map:
  short_description: Apply a filter to each item of a list, or take one key of each
  positional: _filter, _arguments
  options:
    _input: *list
    _filter:
      description: The name of the filter.
      type: str
    _arguments: &arguments
      description: Further arguments, which are passed on.
      type: raw
    attribute:
      description: The key to take, if no filter is named. Dots lead into nested keys.
      type: str
    default:
      description: The value for an item that lacks that key.
      type: raw
  examples: |
    {{ [{'name': 'ada'}, {'name': 'bo'}] | map(attribute='name') }}
    # => ["ada", "bo"]

select:
  short_description: Keep the items that pass a test
  positional: _test, _arguments
  options:
    _input: *list
    _test: &test
      description: The name of a test. Without one, a value passes if it is true.
      type: str
    _arguments: *arguments
  examples: |
    {{ ['web1', 'db1'] | select('match', 'web') }}
    # => ["web1"]

reject:
  short_description: Drop the items that pass a test
  positional: _test, _arguments
  options:
    _input: *list
    _test: *test
    _arguments: *arguments
  examples: |
    {{ ['web1', 'db1'] | reject('match', 'web') }}
    # => ["db1"]

selectattr:
  short_description: Keep the items of which one key passes a test
  positional: _attribute, _test, _arguments
  options:
    _input: *records
    _attribute:
      description: The key to test. Dots lead into nested keys.
      type: str
      required: true
    _test: *test
    _arguments: *arguments
  examples: |
    {{ [{'uid': 0}, {'uid': 1000}] | selectattr('uid', 'ge', 1000) }}
    # => [{"uid": 1000}]

rejectattr:
  short_description: Drop the items of which one key passes a test
  positional: _attribute, _test, _arguments
  options:
    _input: *records
    _attribute:
      description: The key to test. Dots lead into nested keys.
      type: str
      required: true
    _test: *test
    _arguments: *arguments
  examples: |
    {{ [{'uid': 0}, {'uid': 1000}] | rejectattr('uid', 'ge', 1000) }}
    # => [{"uid": 0}]

shuffle:
  short_description: Put a list in a random order
  positional: seed
  options:
    _input: *list
    seed:
      description: Gives the same result every time for the same seed, such as the host's name.
      type: raw
  examples: |
    {{ [1, 2, 3, 4] | shuffle(seed='web1') }}
    # => [1, 4, 2, 3]

union:
  short_description: List the items that are in either of two lists, once each
  positional: b
  options:
    _input: *list
    b: &b
      description: The other list.
      type: list
      required: true
  examples: |
    {{ [1, 2] | union([2, 3]) }}
    # => [1, 2, 3]

intersect:
  short_description: List the items that are in both of two lists, once each
  positional: b
  options:
    _input: *list
    b: *b
  examples: |
    {{ [22, 80] | intersect([80, 443]) }}
    # => [80]

difference:
  short_description: List the items that are not in another list, once each
  positional: b
  options:
    _input: *list
    b: *b
  examples: |
    {{ [22, 80] | difference([80, 443]) }}
    # => [22]

symmetric_difference:
  short_description: List the items that are in only one of two lists
  positional: b
  options:
    _input: *list
    b: *b
  examples: |
    {{ [1, 2] | symmetric_difference([2, 3]) }}
    # => [1, 3]

zip:
  short_description: Pair the items of lists by their place, until the shortest ends
  positional: _lists
  options:
    _input: *list
    _lists: &lists
      description: Further lists, each as an argument of its own.
      type: list
    strict:
      description: Fails if the lists differ in length.
      type: bool
      default: false
  examples: |
    {{ ['http', 'https'] | zip([80, 443]) }}
    # => [["http", 80], ["https", 443]]

zip_longest:
  short_description: Pair the items of lists by their place, until the longest ends
  positional: _lists
  options:
    _input: *list
    _lists: *lists
    fillvalue:
      description: What stands for an item of a list that has ended.
      type: raw
  examples: |
    {{ ['http', 'https'] | zip_longest([80], fillvalue=0) }}
    # => [["http", 80], ["https", 0]]

product:
  short_description: List every way to take one item from each of some lists
  positional: _lists
  options:
    _input: *list
    _lists: *lists
    repeat:
      description: How many times each list takes part.
      type: int
      default: 1
  examples: |
    {{ ['tcp', 'udp'] | product([53]) }}
    # => [["tcp", 53], ["udp", 53]]

permutations:
  short_description: List every ordering of some items of a list
  positional: r
  options:
    _input: *list
    r:
      description: The number of items in each ordering. Without it, all are used.
      type: int
  examples: |
    {{ ['a', 'b'] | permutations }}
    # => [["a", "b"], ["b", "a"]]

combinations:
  short_description: List every choice of a given number of items
  positional: r
  options:
    _input: *list
    r:
      description: The number of items in each choice.
      type: int
      required: true
  examples: |
    {{ ['a', 'b', 'c'] | combinations(2) }}
    # => [["a", "b"], ["a", "c"], ["b", "c"]]

community.general.lists_union:
  short_description: List the items that are in any of some lists, in their order
  positional: _lists
  options:
    _input: *list
    _lists: *lists
    flatten: &flatten
      description: Takes the input and each argument as a list of such lists.
      type: bool
      default: false
  examples: |
    {{ [443, 80] | community.general.lists_union([80, 22]) }}
    # => [443, 80, 22]

community.general.lists_intersect:
  short_description: List the items that are in all of some lists, in their order
  positional: _lists
  options:
    _input: *list
    _lists: *lists
    flatten: *flatten
  examples: |
    {{ [443, 80, 22] | community.general.lists_intersect([22, 443]) }}
    # => [443, 22]

community.general.lists_difference:
  short_description: List the items that are in none of the other lists, in their order
  positional: _lists
  options:
    _input: *list
    _lists: *lists
    flatten: *flatten
  examples: |
    {{ [443, 80, 22] | community.general.lists_difference([80]) }}
    # => [443, 22]

community.general.lists_symmetric_difference:
  short_description: List the items that are in only one of two lists, in their order
  positional: _lists
  options:
    _input: *list
    _lists: *lists
    flatten: *flatten
  examples: |
    {{ [443, 80] | community.general.lists_symmetric_difference([80, 22]) }}
    # => [443, 22]

community.general.counter:
  short_description: Count how often each item occurs
  options:
    _input:
      description: A list or text.
      type: raw
      required: true
  examples: |
    {{ ['ok', 'failed', 'ok'] | community.general.counter }}
    # => {"ok": 2, "failed": 1}

community.general.accumulate:
  short_description: List the running totals of a list
  options:
    _input:
      description: A list or text.
      type: raw
      required: true
  examples: |
    {{ [1, 2, 3] | community.general.accumulate }}
    # => [1, 3, 6]

community.general.version_sort:
  short_description: Sort versions, comparing their numbers as numbers
  positional: reverse
  options:
    _input:
      description: The versions, as text.
      type: list
      required: true
    reverse: *reverse
  examples: |
    {{ ['1.10', '1.9'] | community.general.version_sort }}
    # => ["1.9", "1.10"]
