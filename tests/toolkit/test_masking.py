"""Each form is a file's name and its text, in which § is a password and ¤ is a random key."""

from cilab.review import parse_diff
from cilab.review.masking import mask
from cilab.secret_scan import made_up_key

KEY = made_up_key(6)[3:35]
HEX = "".join(f"{ord(letter) * 7 % 256:02x}" for letter in made_up_key(7)[3:35])
PASSWORDS = ["P@ssw0rd" + "2026", "Autumn" + "2026!", "tiger" + "lily42", KEY]

FORMS = r"""
a.py          password = §
a.py          password = "§"
a.py          db_pass: str = '§'
a.py          PASSWORD = SecretStr("§")
a.py          config["SECRET_KEY"] = b"§"
a.py          key = os.getenv("API_KEY") or "§"
a.py          os.getenv("API_KEY", "§")
a.py          os.environ.setdefault("DB_PASSWORD", "§")
a.py          requests.get(url, auth=("admin", "§"))
a.py          HTTPBasicAuth(user, "§")
a.py          server.login("me@example.com", "§")
a.py          if password == "§":
a.py          API_KEY = (⏎    "§"⏎)
a.py          parser.add_argument("--password", default="§")
a.py          jwt.encode({"user": 1, "role": 2}, "§", algorithm="HS256")
a.py          # the admin password is §
a.py          connect("host=db user=me password=§ port=5432")
a.py          client = Client("¤")
a.py          review("¤")
a.py          KEY = "¤"
a.py          url = "https://example.com/v1?key=¤&alt=sse"
a.py          headers = {"Authorization": "Bearer ¤"}
a.ipynb       "api_key = \"§\"\n",
a.js          const openaiKey = "¤";
a.js          const apiKey = `§`;
a.js          const secret = process.env.JWT || '§';
a.ts          const password: string = "§";
a.go          apiKey := "§"
a.go          var jwtSecret = []byte("§")
a.go          sql.Open("mysql", "me:§@tcp(db)/app")
a.rs          const API_TOKEN: &str = "§";
a.c           #define WIFI_PASSWORD "§"
a.c           char pass[] = "§";
a.php         'password' => '§',
a.php         define('DB_PASSWORD', '§');
A.java        source.setPassword("§");
A.java        DriverManager.getConnection(url, "me", "§");
A.cs          "Server=db;User Id=sa;Password=§;Encrypt=true"
a.R           token <- "¤"
a.sql         CREATE USER me IDENTIFIED BY '§';
a.sql         ALTER ROLE me WITH PASSWORD '§';
a.tf          variable "db_password" {⏎  type = string⏎  default = "§"
a.json        "api_key":⏎  "§",
a.json        {"name": "DB_PASSWORD", "value": "§"}
a.yml         password: §
a.yml         password:⏎  §
a.yml         client_secret: >-⏎  §
a.yml         - name: DB_PASSWORD⏎  value: §
a.yml         - POSTGRES_PASSWORD=${DB:-§}
a.xml         <password>§</password>
a.config      <add key="SmtpPassword" value="§" />
a.properties  spring.datasource.password=§
.env          DB_PASSWORD=§ # for now
.env          URL=postgres://me:§@host/db
.env          URL=redis://:§@localhost
.netrc        machine example.com login me password §
Dockerfile    ENV API_KEY §
redis.conf    requirepass §
a.sh          curl -u admin:§ https://example.com
a.sh          deploy --password § --verbose
a.sh          mysql -u root -p'§' shop
a.sh          sshpass -p '§' ssh host
a.sh          echo "§" | docker login --password-stdin
a.sh          notify ¤
a.ps1         ConvertTo-SecureString "§" -AsPlainText
a.md          **Password:** `§`
a.md          | password | § |
a.md          | User | Password |⏎|---|---|⏎| me | § |
a.sql         INSERT INTO users (name, password) VALUES ('me', '§');
a.py          password = given if given else "§"
a.py          password = "§"⏎run("§")
.env          URL=smtps://me@example.com:§@host
a.py          def password():⏎    return "§"
a.js          btoa('me:§')
a.yml         password: {{ .Values.pw | default "§" }}
a.sh          curl https://example.com \⏎  -H 'Accept: */*' -u me:§
a.csv         user,password⏎me,§
"""

ORDINARY = r"""
a.py          password = get_password()
a.py          token = read_token(path)⏎key = "name"⏎sort_key = rows[0]
a.py          api_key = os.environ["KEY"]⏎secret = os.getenv("APP_SECRET", "")
a.py          max_tokens = 10000000⏎tokenizer = "bert-base-uncased"
a.py          def login(user: str, password: str) -> None:⏎    return check(password=password)
a.py          self.password = password2⏎if password is None:⏎    raise Missing
a.py          PASSWORD_FIELD = "password"⏎password_error = "Too short"
a.py          password = request.form.get("password", "")
a.py          fields = ["username", "password", "email"]
a.py          headers = {"Authorization": f"Bearer {token}"}
a.py          cache_key = "user:profile:v2"⏎test_converts_utf8_to_base64_and_sha256()
a.py          passed = "every check"⏎bypass = "cache"
a.js          const { token, password } = await req.json();
A.java        import org.example.Service2.implementation.XMLHttpRequestFactoryImpl;
a.yml         - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
a.yml         API_KEY: ${{ secrets.API_KEY }}⏎id-token: write⏎key: pip-ubuntu-24.04
a.yml         secretName: database-credentials⏎persist-credentials: false
a.txt         flask==3.1.0 --hash=sha256:551f6fc83ea457d62a0d98237cbad105af8d557003051f41f3e7ca7b3f2470eb
a.sh          export TOKEN="$1"⏎mkdir -p build2026⏎curl -u "$USER:$PASSWORD" "$URL"
a.md          Fixed in 3d3c42e5aac5ba805825da76410c181273ba90b1. The password is never stored.
a.md          Token: the smallest piece of text that a model reads.
a.json        "id": "123e4567-e89b-42d3-a456-426614174000"
.env.example  API_KEY=your-key-here⏎PASSWORD=⏎PORT=8000
"""


def forms(table):
    rows = (row.split(maxsplit=1) for row in table.strip().split("\n"))
    return [(name, text.replace("⏎", "\n")) for name, text in rows]


def test_a_secret_is_hidden_however_it_is_written_and_the_rest_is_kept():
    wrong = [
        shown
        for name, text in forms(FORMS)
        for password in PASSWORDS
        if (shown := mask(text.replace("§", password).replace("¤", KEY), name))
        != text.replace("§", "[masked]").replace("¤", "[masked]")
    ]
    assert wrong == []


def test_ordinary_code_is_left_as_it_is():
    assert [mask(text, name) for name, text in forms(ORDINARY) if mask(text, name) != text] == []


def test_a_plain_word_is_a_secret_in_settings_and_a_variable_in_code():
    assert mask("password: swordfish", "a.yml") == "password: [masked]"
    assert mask("password = swordfish", "a.py") == "password = swordfish"
    assert mask('password = "correct horse battery"', "a.py") == 'password = "[masked]"'
    assert mask("PASSWORD=letters#only$tail") == "PASSWORD=[masked]"


def test_hex_is_a_secret_unless_it_could_be_a_hash():
    assert mask(f'call("{HEX[:32]}")') == 'call("[masked]")'
    assert mask(f'sign_with_key("{HEX}")') == 'sign_with_key("[masked]")'
    assert "[masked]" not in mask(f'"{HEX}"\n"{HEX[:40]}"\nmd5 = "{HEX[:32]}"')


def test_a_private_key_is_hidden_to_its_last_short_line():
    block = "-----BEGIN PRIV" + "ATE KEY-----\n{0}\n{1}\n-----END PRIV" + "ATE KEY-----"
    for form in (block, block.replace("\n", "\\n")):
        assert mask(form.format(KEY * 2, "abc=")) == form.format("[masked]", "[masked]")


def test_both_the_old_and_the_new_value_under_a_name_are_hidden():
    diff = '--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n PASSWORD = (\n-  "first"\n+  "second"\n'
    (hunk,) = parse_diff(diff.encode(), "pr.diff").files[0].hunks
    assert [line.text for line in hunk] == ["PASSWORD = (", '  "[masked]"', '  "[masked]"']
