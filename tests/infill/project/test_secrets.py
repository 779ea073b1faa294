import pytest

from infill.project.secrets import masked
from tests.infill.project.test_workspace import context, indexed

VALUE = "hunter-two"
SHAPES = {
    "python": [
        "DB_PASSWORD = os.getenv('DB_PASSWORD', '‸')",
        "os.environ['DB_PASSWORD'] = '‸'",
        "DB_PWD = '‸'",
        "DB_PASSWORD: Optional[str] = '‸'",
        "DB_PASSWORD: dict[str, int] | None = '‸'",
        "cache = connect('redis://:‸@h')",
        "dsn = 'host=h password=‸'",
        "headers = {'Authorization': 'Bearer ‸'}",
        "secret = os.environ.get('S') or b'‸'",
        "connect(user='app', passwd='‸')",
        'SECRET_KEY = (\n    "‸"\n)',
        'PASS = env(\n    "DB_PASS",\n    default="‸",\n)',
        'API_KEY = """‸"""',
        "get(url, auth=('app', '‸'))",
        "# password: ‸",
        "url = 'https://h/a?access_token=‸&b=1'",
        "run(\"CREATE USER a IDENTIFIED BY '‸'\")",
        "PASSWORD = \\\n    '‸'",
        "PASSWORD = (  # it's the old one, for now\n    '‸'\n)",
        "PASSWORDS = {\n    'ann': 'abc',\n    'bob': '‸',\n}",
        "user, password = 'app', '‸'",
        "os.environ['OPENAI_KEY'] = '‸'",
        'connect("db", "app", "‸")',
        "db = pymysql.connect(\n    HOST,\n    USER,\n    '‸',\n    'shop',\n)",
        "smtp.login(user, '‸')",
        "FTP(host, 'app', '‸')",
        "jwt.encode(payload, '‸')",
        "def open_db(host, user, password):\n    pass\nopen_db('db', 'app', '‸')",
        "class Db:\n    def __init__(self, host: str, pwd: str = None):\n        pass\nDb(host(1, 2), '‸')",
        "Api(url, '‸')\nclass Api:\n    def __init__(\n        self, url,\n        token,\n    ): ...",
        "click.option('--password', help='x', default='‸')",
        'SETTINGS = """\n[db]\npassword = ‸\n"""',
        "%env API_KEY=‸",
        "%env KEY ‸",
        "%set_env DB_PASSWORD ‸",
        "!export STRIPE_KEY=‸",
        "!mysql -u root -p‸ shop",
        "%%bash\nDB_PASSWORD=‸",
        "run(['sshpass', '-p', '‸', 'ssh', host])",
        "run(['mysql', '-p‸'])",
        "run(['deploy', '--db-password', '‸'])",
        "os.system('redis-server --requirepass ‸')",
    ],
    "javascript": [
        '  "apiKey": "‸",',
        "const dbPass = process.env.DB_PASS || `‸`;",
        "const clientSecret =\n  '‸';",
        "if (password === '‸') {",
        "const secret = `\n‸\n`;",
        "const open = async (host, { port }, password) => {};\nopen(host, { port: 1 }, '‸');",
        "new Sequelize('a');\nclass Db {\n  constructor(user, password) {}\n}\nnew Db('app', '‸');",
        "env = [{ name: 'DB_PASSWORD', value: '‸' }];",
        'const body = "{\\"password\\": \\"‸\\"}";',
    ],
    "go": [
        'token := "‸"',
        'var password string = "‸"',
        'db := sql.Open("mysql", "app:‸@tcp(h)/db")',
        'smtp.PlainAuth("", user, "‸", host)',
        'func (c *Client) Dial(user, password string) error {\n}\nc.Dial("app", "‸")',
    ],
    "rust": [
        'const SECRET: &str = "‸";',
        'static PASSWORD: &\'static str = "‸";',
        'impl Db {\n    fn new(user: &str, password: &str) -> Self {}\n}\nDb::new("app", "‸");',
    ],
    "java": [
        'source.setPassword("‸");',
        'props.put("password", "‸");',
        'c = open("Server=h;Pwd=‸;");',
        'DriverManager.getConnection(url, "app", "‸");',
        'if (password.equals("‸")) {',
        'void open(Map<String, String> options, String password);\nopen(options, "‸");',
    ],
    "c": ['#define WIFI_PASSWORD "‸"', 'char password[] = "‸";', 'mysql_real_connect(c, h, u, "‸", db);'],
    "ruby": ["password = <<~TEXT\n  ‸\nTEXT", "Net::FTP.new(host, 'app', '‸')"],
    "csharp": ['string Password { get; set; } = "‸";'],
    "php": ["define('DB_PASSWORD', '‸');", "'password' => '‸',", "new PDO($dsn, 'app', '‸');"],
    "bash": [
        *("export PGPASSWORD=‸", "curl -u app:‸ $URL", "mysql --password ‸", "PW=${PW:-‸}", "KEY=‸ ./run"),
        *(
            "mysql -u app -p‸ shop",
            "mysqldump \\\n  -h db \\\n  -p'‸'",
            "sshpass -p ‸ ssh h",
            "sshpass -p'‸'",
        ),
        *("redis-cli -h db -a ‸", "docker login -u app -p ‸", "sqlcmd -U sa -P ‸", "ldapsearch -D a -w ‸"),
        *("echo ‸ | sudo -S ls", "echo 'app:‸' | chpasswd", "echo ‸ | docker login --password-stdin"),
        *(
            "htpasswd -bc users app ‸",
            "openssl rsa -passin pass:‸",
            "keytool -storepass ‸",
            "unzip -P ‸ a.zip",
        ),
        *("aws configure set aws_secret_access_key ‸", "setenv DB_PASSWORD ‸", "sqlplus app/‸@db"),
        *("vault login ‸", "rabbitmqctl add_user app ‸", "gh secret set DEPLOY --body ‸"),
        "az keyvault secret set --name db --value '‸'",
        *("docker run -e DB_PASSWORD=‸ app", "smbclient //h/a -U app%‸", "set -gx API_KEY ‸"),
    ],
    "sql": ["ALTER ROLE app PASSWORD '‸';", "CREATE USER a IDENTIFIED WITH sha256_password BY '‸';"],
    "yaml": [
        "password:\n  ‸",
        "password: correct ‸",
        "db:\n  password: |\n    one\n    ‸",
        "env:\n  - name: DB_PASSWORD\n    value: ‸",
        "env:\n  - name: 'API_TOKEN'\n    # from the vault\n    value: \"‸\"",
        "env:\n  - value: ‸\n    name: DB_PASSWORD",
        "env:\n  - name: STRIPE_KEY\n    value: >-\n      ‸",
        "env: [{name: DB_PASSWORD, value: ‸}]",
        "- ParameterKey: DBPassword\n  ParameterValue: ‸",
        "kind: Secret\nstringData:\n  anything: ‸",
        "command: ['redis-server', '--requirepass', '‸']",
        "args:\n  - --password\n  - ‸",
    ],
    None: [
        *("password: ‸", "<password>‸</password>", "db.password = ‸", '<add key="Password" value="‸"/>'),
        *("ENV KEY ‸", "ENV DB_PASSWORD ‸", "ENV USER=app TOKEN=‸", "ARG API_KEY=‸", "RUN mysql -p‸"),
        *("requirepass ‸", "masterauth '‸'", "# requirepass ‸", "bindpw ‸", "    auth_pass ‸;", "psk=‸"),
        *("machine h login app password ‸", "<password>\n  ‸\n</password>", "password =\n    ‸"),
        *("user app on >‸ ~*", "sentinel auth-pass main ‸2", "ConvertTo-SecureString '‸'"),
        "<key>Password</key>\n<string>‸</string>",
        "<name>db.password</name>\n<value>‸</value>",
        'variable "db_password" {\n  type = string\n  default = "‸"\n}',
    ],
}
# In two parts, so that no scanner takes this file for a leak.
TOKENS = [
    "ghp_" + "16C7e42F292c6912E7710c838347Ae178B4a",
    "AKIA" + "QYLPMN5HHHFPZAM2",
    "sk-" + "proj-Zx8kQwErTyUiOpAsDfGhJkLzXcVbNm12",
    "hf_" + "QzWxEcRvTbYnUmIkOlPaSdFgHjKlZxCvBn",
    "xoxb-" + "2481357902-8642097531-Jd7Hs2Kq9Lm4Np6Rt8Vw1Xy3",
    "9f86d081884c7d65" + "9a2feaa0c55ad015",
]


@pytest.mark.parametrize(("language", "shape"), [(name, each) for name in SHAPES for each in SHAPES[name]])
def test_a_credential_is_found_in_each_ordinary_shape(language, shape):
    for line_end in ("\n", "\r\n", "\r"):
        text = f"a = 1\n{shape.replace('‸', VALUE)}\nb = 'kept'\n".replace("\n", line_end)
        safe = masked(text, language)
        assert "hunter" not in safe and "two" not in safe
        assert safe.startswith(f"a = 1{line_end}") and safe.endswith(f"{line_end}b = 'kept'{line_end}")
        assert len(safe) == len(text)


@pytest.mark.parametrize("token", TOKENS)
def test_a_token_needs_no_name(token):
    assert token[-12:] not in masked(f"client = Client('{token}')", "python")


@pytest.mark.parametrize(
    "line",
    [
        'password = os.environ["PASSWORD"]',
        'password = form.get("password")',
        "connect(password=password, host='localhost')",
        "def check(password: str, mode='strict'):",
        'if token == "identifier":',
        'url = f"postgres://{user}:{password}@db/app"',
        'headers = {"Authorization": f"Bearer {token}"}',
        'password_file = "/etc/app/passwords"',
        'bypass = "cache"',
        'connect("shop.db", timeout=3)',
        'TEST("a secret") {}\nTEST("other")',
        'CACHE_KEY = "users"',
        'print(password)\nprint("done")',
        'def expect(self, token):\n    pass\nexpect("identifier")',
        'def send(to, password):\n    pass\nsend("ann@example.org", password)',
        'os.system("mysql -u app -p shop; ssh -p 2222 host; mkdir -p out")',
        'sorted(rows, key=itemgetter("created"))',
        "reader = XMLHttpRequestEventTarget2DReader(sha256_of_utf8_text_v2)",
    ],
)
def test_ordinary_code_is_left_alone(line):
    assert masked(line, "python") == line


def test_a_definition_in_another_file_gives_an_argument_away(tmp_path):
    call = f"db = open_db(\n    'db',\n    '{VALUE}',\n)\nport = 5432\n"
    project = indexed(tmp_path, {"a.py": call})
    assert VALUE in context(project, prefix="db = open_db(\n    'db',\n")
    project = indexed(tmp_path, {"db.py": "def open_db(host, password):\n    pass\n"})
    found = context(project, prefix="db = open_db(\n    'db',\n")
    assert "port" in found and VALUE not in found
    assert project.masked("b.py", call, 0) == call.replace(VALUE, "*" * len(VALUE))


def test_a_password_in_an_unopened_file_reaches_no_snippet_of_any_kind(tmp_path):
    settings = f"""class Database:
    host = os.getenv('DB_HOST', 'db')
    DB_PASSWORD = os.getenv(
        'DB_PASSWORD',
        '{VALUE}',
    )
    port = os.getenv('DB_PORT', 5432)
    name = os.getenv('DB_NAME', 'shop')
"""
    project = indexed(tmp_path, {"settings.py": settings})
    for cursor in range(0, len(settings), 7):
        assert VALUE not in context(project, prefix="db = Database()\n" + settings[:cursor])
    assert "port" in context(project, prefix="db = Database()\n")
