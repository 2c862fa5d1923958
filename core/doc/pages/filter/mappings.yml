items:
  short_description: List the keys and values of a mapping as pairs
  options:
    _input:
      description: The mapping.
      type: dict
      required: true
  examples: |
    {{ {'http': 80} | items }}
    # => [["http", 80]]

dictsort:
  short_description: List the keys and values of a mapping as sorted pairs
  positional: case_sensitive, by, reverse
  options:
    _input:
      description: The mapping.
      type: dict
      required: true
    case_sensitive:
      description: Treats upper and lower case as different.
      type: bool
      default: false
    by:
      description: What to sort by.
      type: str
      default: key
      choices: [key, value]
    reverse:
      description: Gives the opposite order.
      type: bool
      default: false
  examples: |
    {{ {'ssh': 22, 'http': 80} | dictsort }}
    # => [["http", 80], ["ssh", 22]]

dict2items:
  short_description: Turn a mapping into a list with an item for each key
  positional: key_name, value_name
  options:
    _input:
      description: The mapping.
      type: dict
      required: true
    key_name: &key_name
      description: The name under which an item has the key.
      type: str
      default: key
    value_name: &value_name
      description: The name under which an item has the value.
      type: str
      default: value
  examples: |
    {{ {'http': 80} | dict2items }}
    # => [{"key": "http", "value": 80}]

items2dict:
  short_description: Turn a list of keys and values into a mapping
  positional: key_name, value_name
  options:
    _input: &records
      description: A list of mappings.
      type: list
      required: true
    key_name: *key_name
    value_name: *value_name
  examples: |
    {{ [{'key': 'http', 'value': 80}] | items2dict }}
    # => {"http": 80}

combine:
  short_description: Merge mappings, of which the later ones win
  positional: _mappings
  options:
    _input:
      description: A mapping, or a list of mappings.
      type: raw
      required: true
    _mappings:
      description: Further mappings or lists of them, each as an argument of its own.
      type: raw
    recursive: &recursive
      description: Merges mappings that are under the same key, in place of replacing one with the other.
      type: bool
      default: false
    list_merge: &list_merge
      description: What to do with two lists under the same key. The choices that end in _rp first drop from the earlier list what the later one has.
      type: str
      default: replace
      choices: [replace, keep, append, prepend, append_rp, prepend_rp]
  examples: |
    {{ {'port': 80, 'tls': false} | combine({'port': 8080}) }}
    # => {"port": 8080, "tls": false}

extract:
  short_description: Look a key or an index up in a container
  positional: container, morekeys
  options:
    _input:
      description: The key or the index.
      type: raw
      required: true
    container:
      description: The mapping or the list.
      type: raw
      required: true
    morekeys:
      description: A key, or a list of keys, to follow within what was found.
      type: raw
  examples: |
    {{ 'web1' | extract({'web1': {'port': 80}}, 'port') }}
    # => 80

subelements:
  short_description: Pair each item with each element of a list within it
  positional: subelements, skip_missing
  options:
    _input:
      description: A list of mappings, or a mapping of them.
      type: raw
      required: true
    subelements:
      description: The key of the inner list. Dots, or a list of keys, lead into nested keys.
      type: raw
      required: true
    skip_missing:
      description: Passes over an item that lacks the key, in place of failing.
      type: bool
      default: false
  examples: |
    {{ [{'name': 'ada', 'groups': ['adm']}] | subelements('groups') }}
    # => [[{"name": "ada", "groups": ["adm"]}, "adm"]]

rekey_on_member:
  short_description: Make a mapping of items, each under the value of one of its keys
  positional: key, duplicates
  options:
    _input:
      description: A list of mappings, or a mapping of them.
      type: raw
      required: true
    key:
      description: The key whose value names an item.
      type: str
      required: true
    duplicates:
      description: What to do if two items have the same value.
      type: str
      default: error
      choices: [error, overwrite]
  examples: |
    {{ [{'name': 'ada', 'uid': 1000}] | rekey_on_member('name') }}
    # => {"ada": {"name": "ada", "uid": 1000}}

community.general.json_query:
  aliases: [json_query]
  short_description: Search data with a JMESPath expression
  positional: expr
  options:
    _input:
      description: The data.
      type: raw
      required: true
    expr:
      description: The expression.
      type: str
      required: true
  examples: |
    {{ [{'name': 'a', 'up': true}, {'name': 'b', 'up': false}] | community.general.json_query('[?up].name') }}
    # => ["a"]

community.general.dict:
  short_description: Turn a list of pairs into a mapping
  options:
    _input:
      description: The pairs, each a key and its value.
      type: list
      required: true
  examples: |
    {{ [['http', 80]] | community.general.dict }}
    # => {"http": 80}

community.general.dict_kv:
  short_description: Make a mapping with one key
  positional: key
  options:
    _input:
      description: The value.
      type: raw
      required: true
    key:
      description: The key.
      type: raw
      required: true
  examples: |
    {{ 'web1' | community.general.dict_kv('name') }}
    # => {"name": "web1"}

community.general.groupby_as_dict:
  short_description: Make a mapping of items, each under the value of one of its keys
  positional: attribute
  options:
    _input: *records
    attribute:
      description: The key whose value names an item. No two items may have the same value.
      type: str
      required: true
  examples: |
    {{ [{'name': 'ada', 'uid': 1000}] | community.general.groupby_as_dict('name') }}
    # => {"ada": {"name": "ada", "uid": 1000}}

community.general.lists_mergeby:
  short_description: Merge lists of mappings, joining the items that agree in one key
  positional: _lists, _index
  options:
    _input:
      description: A list of mappings, or a list of such lists.
      type: list
      required: true
    _lists:
      description: Further lists, each as an argument of its own.
      type: list
    _index:
      description: The key, which is the last argument. The result is sorted by it.
      type: str
      required: true
    recursive: *recursive
    list_merge: *list_merge
  examples: |
    {{ [{'name': 'ada', 'uid': 1000}] | community.general.lists_mergeby([{'name': 'ada', 'shell': 'zsh'}], 'name') }}
    # => [{"name": "ada", "uid": 1000, "shell": "zsh"}]

community.general.keep_keys:
  short_description: Keep only some keys in each mapping of a list
  positional: target, matching_parameter
  options:
    _input: *records
    target:
      description: A key or a pattern, or a list of them. There can be only one regular expression.
      type: raw
      required: true
    matching_parameter: &matching_parameter
      description: How a key is compared with the target.
      type: str
      default: equal
      choices: [equal, starts_with, ends_with, regex]
  examples: |
    {{ [{'name': 'ada', 'uid': 1000}] | community.general.keep_keys(target=['name']) }}
    # => [{"name": "ada"}]

community.general.remove_keys:
  short_description: Remove some keys from each mapping of a list
  positional: target, matching_parameter
  options:
    _input: *records
    target:
      description: A key or a pattern, or a list of them. There can be only one regular expression.
      type: raw
      required: true
    matching_parameter: *matching_parameter
  examples: |
    {{ [{'name': 'ada', 'uid': 1000}] | community.general.remove_keys(target=['uid']) }}
    # => [{"name": "ada"}]

community.general.replace_keys:
  short_description: Rename keys in each mapping of a list
  positional: target, matching_parameter
  options:
    _input: *records
    target:
      description: Mappings, each with a key or a pattern under before, and the new key under after.
      type: list
      required: true
    matching_parameter: *matching_parameter
  examples: |
    {{ [{'login': 'ada'}] | community.general.replace_keys(target=[{'before': 'login', 'after': 'name'}]) }}
    # => [{"name": "ada"}]
