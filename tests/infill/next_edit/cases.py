"""Each case is a text in which `«old|new»` marks the user's edits, and `‹old|new›` those that must follow."""

import re

from tests.infill.next_edit.editing import Session

CASES = {
    "a variable with five uses": (
        "a.py",
        """
def mean(values):
    «total|amount» = 0
    for value in values:
        ‹total|amount› += value
    if ‹total|amount› < 0:
        raise ValueError(‹total|amount›)
    print(‹total|amount›, report.total)
    return ‹total|amount› / len(values)

def other(values):
    total = sum(values)
    return total
""",
    ),
    "a rename that starts at its uses": (
        "a.js",
        """
function area(shape) {
  const ‹w|width› = shape.right - shape.left;
  if («w|width» < 0) return 0;
  log(«w|width»);
  return ‹w|width› * shape.w;
}
const half = (w) => w / 2;
""",
    ),
    "a parameter, and the calls that name it": (
        "a.py",
        """
def fetch(url, «tries|attempts»):
    for _ in range(‹tries|attempts›):
        get(url)

fetch(HOME, ‹tries|attempts›=3)
retry(HOME, tries=3)
""",
    ),
    "a Go variable, by scope": (
        "a.go",
        """
package main

func sum(xs []int) int {
	«n|total» := 0
	for _, x := range xs {
		‹n|total› += x
	}
	return ‹n|total›
}

func size(xs []int) int {
	n := len(xs)
	return n
}
""",
    ),
    "a Rust parameter, by scope": (
        "a.rs",
        """
fn double(«x|value»: i32) -> i32 {
    let y = ‹x|value› * 2;
    y + ‹x|value›
}

fn negate(x: i32) -> i32 {
    -x
}
""",
    ),
    "a Java field, and its other spellings": (
        "A.java",
        """
class Order {
    private int «userId|accountId»;

    int ‹getUserId|getAccountId›() {
        return this.‹userId|accountId›;
    }

    boolean isGuest() {
        return ‹getUserId|getAccountId›() == 0;
    }
}
""",
    ),
    "an argument added to one call": (
        "a.py",
        """
import requests

def users():
    return requests.get(BASE + "/users"«|, timeout=5»).json()

def orders(day):
    reply = requests.get(f"{BASE}/orders/{day}"‹|, timeout=5›)
    return reply.json()

def ping():
    requests.get(url_of("ping")‹|, timeout=5›)
""",
    ),
    "an argument, past many other lines": (
        "a.py",
        'def sync(client):\n    users = client.fetch("/users"«|, timeout=30»)\n'
        '    groups = client.fetch("/groups"‹|, timeout=30›)\n'
        + "    log.step()\n" * 60
        + '    roles = client.fetch("/roles"‹|, timeout=30›)\n    return users, groups, roles\n',
    ),
    "an argument, from the middle call and over lines": (
        "a.ts",
        """
send(first, "a"‹|, true›);
send(second, "b"«|, true»);
send(
  third,
  "c"‹|,
  true›,
);
""",
    ),
    "the same change where names and literals differ": (
        "a.py",
        """
def load(data):
    name = data«["name"]|.get("name")»
    email = data«["email"]|.get("email")»
    age = data‹["age"]|.get("age")›
    city = data‹["home city"]|.get("home city")›
    return name, email, age, city
""",
    ),
    "a change that is made of the line's own name": (
        "a.py",
        """
class Box:
    def __init__(self, width, height, depth, label):
        self.«width|_width» = width
        self.«height|_height» = height
        self.‹depth|_depth› = depth
        self.‹label|_label› = label
""",
    ),
    "a parameter that went": (
        "a.py",
        """
def scale(image, «quality, |»size):
    return image.resize(size)

small = scale(photo, ‹90, |›64)
large = scale(photo, size=512‹, quality=95|›)
""",
    ),
    "parameters that changed places": (
        "a.c",
        """
void fill(«int count, char letter|char letter, int count») {}

int main(void) {
    fill(‹3, 'x'|'x', 3›);
}
""",
    ),
    "a line inserted beside similar lines": (
        "a.py",
        """
def start(job):
«|    check(job)
»    log.info("start %s", job)
    job.start()

def stop(job):
«|    check(job)
»    log.info("stop %s", job)
    job.stop()

def pause(job):
‹|    check(job)
›    log.info("pause %s", job)
    job.pause()
""",
    ),
    "a line deleted among similar lines": (
        "a.js",
        """
function open(door) {
«  console.log("debug", door);
|»  door.open();
}
function shut(door) {
«  console.log("debug", door);
|»  door.shut();
}
function lock(gate) {
‹  console.log("debug", gate);
|›  gate.lock();
}
""",
    ),
    "the uses of a parameter that was removed": (
        "a.py",
        """
class Client:
    def connect(self, host«, verbose|»):
        self.host = host
‹        self.verbose = verbose
|›        return dial(host‹, verbose=verbose|›)
""",
    ),
    "silence after a rename that is complete": (
        "a.py",
        """
def first(rows):
    «row|head» = rows[0]
    return «row|head»

def last(rows):
    row = rows[-1]
    return row
""",
    ),
    "silence after a new constant": ("a.py", "RETRIES = «3|5»\nDEPTH = 3\nprint(RETRIES, DEPTH, 3)\n"),
    "silence after one known name for another": (
        "a.py",
        "def f(low, high):\n    a = clamp(«low|high»)\n    b = low + 1\n    return a, b, low\n",
    ),
    "silence after an optional parameter": (
        "a.py",
        "def greet(name«|, loud=False»):\n    print(name)\n\ngreet('a')\ngreet('b')\n",
    ),
}
_MARK = re.compile(r"[«‹]([^|]*)\|([^»›]*)[»›]")


def play(file, marked, root, model=None, *, key_by_key=False):
    """The text after the user's edits and Tab until there is silence; and the text that it should be."""
    marked = marked.lstrip("\n")
    session = Session(root, {file: _MARK.sub(r"\1", marked)}, model)
    while mark := re.search(r"«([^|]*)\|([^»]*)»", marked):
        head = _MARK.sub(r"\1", marked[: mark.start()])
        (session.type if key_by_key else session.change)(head + mark[1], head + mark[2])
        marked = marked[: mark.start()] + mark[2] + marked[mark.end() :]
    session.tab_to_the_end()
    return session.text, _MARK.sub(r"\2", marked)
