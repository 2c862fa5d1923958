upper:
  short_description: Turn text into upper case
  options:
    _input: &text
      description: The text.
      type: str
      required: true
  examples: |
    {{ 'eu-west' | upper }}
    # => "EU-WEST"

lower:
  short_description: Turn text into lower case
  options:
    _input: *text
  examples: |
    {{ 'Debian' | lower }}
    # => "debian"

capitalize:
  short_description: Put the first character in upper case, and the rest in lower case
  options:
    _input: *text
  examples: |
    {{ 'web SERVER' | capitalize }}
    # => "Web server"

title:
  short_description: Start each word with a capital, and put the rest in lower case
  options:
    _input: *text
  examples: |
    {{ 'web server' | title }}
    # => "Web Server"

string:
  short_description: Turn a value into text
  options:
    _input:
      description: Any value.
      type: raw
      required: true
  examples: |
    {{ 8080 | string }}
    # => "8080"

trim:
  short_description: Remove white space from both ends of text
  positional: chars
  options:
    _input: *text
    chars:
      description: The characters to remove in place of white space.
      type: str
  examples: |
    {{ '  ready ' | trim }}
    # => "ready"

center:
  short_description: Pad text with spaces on both sides
  positional: width
  options:
    _input: *text
    width:
      description: The length of the result.
      type: int
      default: 80
  examples: |
    {{ 'motd' | center(10) }}
    # => "   motd   "

split:
  short_description: Split text into a list
  positional: sep, maxsplit
  options:
    _input: *text
    sep:
      description: What stands between the parts. Without it, any run of white space does.
      type: str
    maxsplit:
      description: The most splits to make, or -1 for no limit.
      type: int
      default: -1
  examples: |
    {{ 'web1,web2' | split(',') }}
    # => ["web1", "web2"]

replace:
  short_description: Replace each occurrence of one text with another
  positional: old, new, count
  options:
    _input: *text
    old:
      description: The text to look for.
      type: str
      required: true
    new:
      description: The text to put in its place.
      type: str
      required: true
    count:
      description: The most replacements to make, from the left.
      type: int
  examples: |
    {{ 'my-app' | replace('-', '_') }}
    # => "my_app"

format:
  short_description: Fill in the % fields of a format
  positional: _values
  options:
    _input:
      description: A format, as for Python's % operator.
      type: str
      required: true
    _values:
      description: The values of the fields in order, or else by name as keywords.
      type: raw
  examples: |
    {{ '%s-%03d' | format('web', 7) }}
    # => "web-007"

indent:
  short_description: Indent the lines of text after the first
  positional: width, first, blank
  options:
    _input: *text
    width:
      description: The number of spaces, or the text to put before each line.
      type: raw
      default: 4
    first:
      description: Indents the first line too.
      type: bool
      default: false
    blank:
      description: Indents empty lines too.
      type: bool
      default: false
  examples: |
    {{ 'listen 80;' | indent(2, first=true) }}
    # => "  listen 80;"

wordcount:
  short_description: Count the words in text
  options:
    _input: *text
  examples: |
    {{ 'disk is nearly full' | wordcount }}
    # => 4

truncate:
  short_description: Shorten text that is too long
  positional: length, killwords, end, leeway
  options:
    _input: *text
    length:
      description: The greatest length of a shortened text, with its ending.
      type: int
      default: 255
    killwords:
      description: Cuts in the middle of a word, in place of dropping that word.
      type: bool
      default: false
    end:
      description: What marks the cut.
      type: str
      default: ...
    leeway:
      description: By how many characters a text may be too long and still be left whole.
      type: int
      default: 5
  examples: |
    {{ 'the backup finished without errors' | truncate(20) }}
    # => "the backup..."

wordwrap:
  short_description: Break text into lines of a given width
  positional: width, break_long_words, wrapstring, break_on_hyphens
  options:
    _input: *text
    width:
      description: The greatest length of a line.
      type: int
      default: 79
    break_long_words:
      description: Breaks a word that is longer than a line.
      type: bool
      default: true
    wrapstring:
      description: What parts the lines, in place of a line feed.
      type: str
    break_on_hyphens:
      description: Lets a line end after a hyphen within a word.
      type: bool
      default: true
  examples: |
    {{ 'Only staff may log in here' | wordwrap(14) }}
    # => "Only staff may\nlog in here"

comment:
  short_description: Turn text into a comment
  positional: style
  options:
    _input: *text
    style:
      description: The kind of comment. A plain one starts each line with a hash sign.
      type: str
      default: plain
      choices: [plain, erlang, c, cblock, xml]
    decoration:
      description: What starts each line, in place of that of the style.
      type: str
    beginning:
      description: A line that opens the comment, in place of that of the style.
      type: str
    end:
      description: A line that closes the comment, in place of that of the style.
      type: str
    prefix:
      description: A line to put before the text. Without it, that line is the bare decoration.
      type: str
    prefix_count:
      description: How many times the prefix is written.
      type: int
      default: 1
    postfix:
      description: A line to put after the text. Without it, that line is the bare decoration.
      type: str
    postfix_count:
      description: How many times the postfix is written.
      type: int
      default: 1
    newline:
      description: What parts the lines.
      type: str
      default: "\n"
  examples: |
    {{ 'Do not edit' | comment }}
    # => "#\n# Do not edit\n#"

quote:
  short_description: Quote text so that a POSIX shell reads it as one word
  options:
    _input: *text
  examples: |
    {{ 'annual report.pdf' | quote }}
    # => "'annual report.pdf'"

pprint:
  short_description: Show a value as Python would write it
  options:
    _input:
      description: Any value.
      type: raw
      required: true
  examples: |
    {{ {'port': 80, 'tls': false} | pprint }}
    # => "{'port': 80, 'tls': False}"

regex_replace:
  short_description: Replace what a regular expression matches
  positional: pattern, replacement, ignorecase, multiline, count, mandatory_count
  options:
    _input: *text
    pattern:
      description: A Python regular expression.
      type: str
      default: ""
    replacement:
      description: The new text, in which \1 or \g<name> stands for a group.
      type: str
      default: ""
    ignorecase: &ignorecase
      description: Matches letters in either case.
      type: bool
      default: false
    multiline: &multiline
      description: Lets ^ and $ match at the start and end of each line.
      type: bool
      default: false
    count:
      description: The most replacements to make, or 0 for no limit.
      type: int
      default: 0
    mandatory_count:
      description: Fails unless exactly this many replacements are made. With 0 any number will do.
      type: int
      default: 0
  examples: |
    {{ 'web1.example.com' | regex_replace('[.].*$', '') }}
    # => "web1"

regex_search:
  short_description: Give the first match of a regular expression, or None
  positional: regex, _groups
  options:
    _input: *text
    regex:
      description: A Python regular expression.
      type: str
      required: true
    _groups:
      description: References such as \1 or \g<name>. With them, the result is a list of those groups.
      type: str
    ignorecase: *ignorecase
    multiline: *multiline
  examples: |
    {{ 'nginx/1.26.3' | regex_search('[0-9.]+') }}
    # => "1.26.3"

regex_findall:
  short_description: List every match of a regular expression
  positional: regex, multiline, ignorecase
  options:
    _input: *text
    regex:
      description: A Python regular expression. If it has groups, each match is given as its groups.
      type: str
      required: true
    multiline: *multiline
    ignorecase: *ignorecase
  examples: |
    {{ 'ports 80 and 443' | regex_findall('[0-9]+') }}
    # => ["80", "443"]

regex_escape:
  short_description: Escape text so that a regular expression matches it literally
  positional: re_type
  options:
    _input: *text
    re_type:
      description: The dialect of the expression.
      type: str
      default: python
      choices: [python, posix_basic, posix_extended]
  examples: |
    {{ 'example.com' | regex_escape }}
    # => "example\\.com"

escape:
  aliases: [e]
  short_description: Escape the characters that mean something in HTML
  options:
    _input:
      description: The text. If it is marked as safe, it is left alone.
      type: str
      required: true
  examples: |
    {{ 'a < b' | escape }}
    # => "a &lt; b"

forceescape:
  short_description: Escape text for HTML, even if it is marked as safe
  options:
    _input: *text
  examples: |
    {{ '<b>' | safe | forceescape }}
    # => "&lt;b&gt;"

safe:
  short_description: Mark text as HTML that needs no escaping
  options:
    _input: *text
  examples: |
    {{ '<b>up</b>' | safe }}
    # => "<b>up</b>"

striptags:
  short_description: Remove HTML tags and comments, and reduce white space to single spaces
  options:
    _input: *text
  examples: |
    {{ '<p>All <b>good</b></p>' | striptags }}
    # => "All good"

xmlattr:
  short_description: Write a mapping as the attributes of an XML or HTML element
  positional: autospace
  options:
    _input:
      description: The attributes. One whose value is None is left out.
      type: dict
      required: true
    autospace:
      description: Starts the result with a space.
      type: bool
      default: true
  examples: |
    {{ {'port': 8080, 'scheme': 'http'} | xmlattr }}
    # => " port=\"8080\" scheme=\"http\""

urlize:
  short_description: Turn the web and mail addresses in text into HTML links
  positional: trim_url_limit, nofollow, target, rel, extra_schemes
  options:
    _input: *text
    trim_url_limit:
      description: The greatest length of the address that a link shows.
      type: int
    nofollow:
      description: Adds nofollow to the rel attribute.
      type: bool
      default: false
    target:
      description: The target attribute of each link.
      type: str
    rel:
      description: Further words for the rel attribute.
      type: str
    extra_schemes:
      description: Further beginnings that make a word a link, such as ftp://.
      type: list
  examples: |
    {{ 'See https://example.com' | urlize }}
    # => "See <a href=\"https://example.com\" rel=\"noopener\">https://example.com</a>"

urlencode:
  short_description: Escape text for a URL, or make a query string
  options:
    _input:
      description: Text, or else a mapping or a list of pairs for a query string.
      type: raw
      required: true
  examples: |
    {{ {'q': 'disk full', 'page': 2} | urlencode }}
    # => "q=disk+full&page=2"

urldecode:
  short_description: Undo the escapes of a URL, and read + as a space
  options:
    _input: *text
  examples: |
    {{ 'annual%20report' | urldecode }}
    # => "annual report"

urlsplit:
  short_description: Take a URL apart
  positional: query
  options:
    _input:
      description: The URL.
      type: str
      required: true
    query:
      description: The one part to give. Without it, the result is a mapping of them all.
      type: str
      choices: [fragment, hostname, netloc, password, path, port, query, scheme, username]
  examples: |
    {{ 'https://example.com:8443/health' | urlsplit('port') }}
    # => 8443
