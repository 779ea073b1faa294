import pytest

from infill.project.secrets import holds_credential, masked, without_credentials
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
    ],
    "javascript": [
        '  "apiKey": "‸",',
        "const dbPass = process.env.DB_PASS || `‸`;",
        "const clientSecret =\n  '‸';",
        "if (password === '‸') {",
        'const body = "{\\"password\\": \\"‸\\"}";',
    ],
    "go": ['token := "‸"', 'var password string = "‸"', 'db := sql.Open("mysql", "app:‸@tcp(h)/db")'],
    "rust": ['const SECRET: &str = "‸";', 'static PASSWORD: &\'static str = "‸";'],
    "java": ['source.setPassword("‸");', 'props.put("password", "‸");', 'c = open("Server=h;Pwd=‸;");'],
    "c": ['#define WIFI_PASSWORD "‸"', 'char password[] = "‸";'],
    "php": ["define('DB_PASSWORD', '‸');", "'password' => '‸',"],
    "bash": ["export PGPASSWORD=‸", "curl -u app:‸ $URL", "mysql --password ‸", "PW=${PW:-‸}"],
    None: ["password: ‸", "<password>‸</password>", "db.password = ‸", '<add key="Password" value="‸"/>'],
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
    text = f"a = 1\n{shape.replace('‸', VALUE)}\nb = 'kept'\n"
    for safe in (masked(text, language), without_credentials(text, language)):
        assert "hunter" not in safe and "two" not in safe
        assert safe.startswith("a = 1\n") and safe.endswith("b = 'kept'\n")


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
        'sorted(rows, key=itemgetter("created"))',
        "reader = XMLHttpRequestEventTarget2DReader(sha256_of_utf8_text_v2)",
    ],
)
def test_ordinary_code_is_left_alone(line):
    assert not holds_credential(line, "python")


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
