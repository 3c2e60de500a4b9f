"""A copy that leaves holds no secret and no command for a terminal or a spreadsheet, and is otherwise unchanged."""

import json

import pytest

from loop_desktop.cli import main
from loop_desktop.conversation.masking import Masker
from loop_desktop.markup.spreadsheet import for_spreadsheet
from tests.shared_data import shared

SECRETS = {
    "postgres://app:{}@db.internal:5432/app": "s3c@ret",
    "DB_PASSWORD={}": "hunter",
    "DB_PASSWORD={}\nNEXT=1": "p4$$w(rd!",
    "export SMTP_PASS='{}'": "correct horse",
    'SECRET_KEY = "{}"': r"dj-insecure-#a\"b(7",
    "POSTGRES_PASSWORD: {}": "letmein",
    "  password: {}": "Tr0ub4dor&3",
    '{{\\"client_secret\\": \\"{}\\"}}': "abcdefgh",
    "curl -H 'Authorization: Basic {}' x": "YWxhZGRpbjpvcGVu",
    "curl -s -u admin:{} https://x": "opensesame",
    "https://x/?a=1&access_token={}&b=2": "abcdefgh",
    "db:\n  password: {}\n  port: 1": "correcthorse",
    "spring.datasource.password={}": "swordfish",
    "host=db user=app password={} dbname=app": "swordfish",
    "DB_PASSWORD={} ": "Pa(55)word",
    "mysql -u root -p{} app": "S3cret",
    "sshpass -p {} ssh host": "s3cret",
    "CREATE USER app WITH PASSWORD '{}';": "s3cret",
    "CREATE USER app IDENTIFIED BY '{}';": "s3cret",
    "define('DB_PASSWORD', '{}');": "s3cret",
    "ENV DB_PASSWORD {}": "s3cret",
    "<password>{}</password>": "s3cret",
    "machine example.com login app password {}": "s3cret",
    "Cookie: theme=dark; sessionid={}": "abcdef1234567890abcdef",
    "https://{}@example.com/a.git": "abcdef1234567890abcdef",
    "https://hooks.slack.com/services/T0/B0/{}": "abcdef1234567890abcdef",
    "mysql --password={} db": "r00tpass",
    "AWS_SECRET_ACCESS_KEY={}": "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzzzzzzzzz",
}
ORDINARY = """SECRET_KEY = os.environ["SECRET_KEY"]
API_KEY=process.env.API_KEY; DB_PASSWORD=${DB_PASSWORD} SMTP_PASS=$SMTP_PASS
def sign(key: Ed25519PrivateKey, apiKey: string): secret = options?.secret; NAME_TOKEN = "GITHUB_TOKEN"
def login(password: str, token: Token = None): connect(password=password, api_key=self.key, secret=new_secret)
SSH_KEY=/home/user1/.ssh/id_ed25519 PWD=/srv/app2 PRIVATE_KEY=./keys/server.pem
http://localhost:3000/@scope/name git@github.com:a/b.git postgres://user:${PASSWORD}@db/app
--- PASS: TestLogin (0.00s) max_tokens=4096 primary_key=True if password == "":
{"password": "Enter your password", "key": "value", "token": null}
    password: str
    password: hashed
        password=given
mysql -u root -p app; mysql --port 3306 -p"$DB_PASSWORD"; DB_PASSWORD=read(path) https://git@example.com
Authorization: Bearer <token> and the password: required"""


@pytest.mark.parametrize(("line", "secret"), SECRETS.items())
def test_only_the_secret_is_masked(line, secret):
    assert Masker().text(line.format(secret)) == line.format("[key]")


@pytest.mark.parametrize("line", ORDINARY.splitlines())
def test_paths_host_names_and_code_stay(line):
    assert Masker().text(line) == line


def saved_chat(folder, prompt, arguments=None, output=""):
    call = {"type": "toolCall", "id": "c", "name": "deploy", "arguments": arguments or {}}
    result = {"role": "toolResult", "toolCallId": "c", "content": [{"type": "text", "text": output}]}
    messages = {"role": "user", "content": prompt}, {"role": "assistant", "content": [call]}, result
    records = [{"type": "session", "version": 3, "id": "s", "cwd": str(folder)}]
    records += [
        {"type": "message", "id": str(n), "parentId": str(n - 1) if n else None, "message": message}
        for n, message in enumerate(messages)
    ]
    (folder / "chat.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(folder / "chat.jsonl")


@pytest.mark.parametrize("options", ["txt --tools", "md --tools", "html --tools", "json"])
def test_an_export_masks_secrets_wherever_they_stand_and_counts_them(tmp_path, capsys, options):
    chat = saved_chat(tmp_path, "Is Zebra1234 right?", {"password": "Zebrafinch"}, "DB_PASSWORD=Zebra1234")
    command = ["export", chat, "--format", *options.split()]
    assert main(command) == 0
    printed = capsys.readouterr()
    assert "Zebra" not in printed.out
    assert "2 secrets were masked" in printed.err
    assert main([*command, "--keep-secrets"]) == 0
    assert "Zebrafinch" in capsys.readouterr().out


def test_a_secret_that_the_export_leaves_out_is_not_counted(tmp_path, capsys):
    assert main(["export", saved_chat(tmp_path, "Hello", output="DB_PASSWORD=hunter")]) == 0
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("name", ["txt", "md", "html", "json"])
def test_no_export_holds_a_command_for_the_terminal(tmp_path, capsys, name):
    assert main(["export", saved_chat(tmp_path, "a\x1b]52;c;eA==\x07b\x9b2J"), "--format", name]) == 0
    printed = capsys.readouterr().out
    assert not set(printed) & set("\x1b\x07\x9b")
    assert "52;c;eA==" in printed


def test_a_copied_table_holds_no_formula_and_no_open_quotation():
    copied = for_spreadsheet('=1+1\t-5\t@SUM(A1)\n"Open\t-\t+a "b"')
    assert copied == '\'=1+1\t-5\t\'@SUM(A1)\n"""Open"\t-\t\'+a "b"'


def test_real_sessions_without_secrets_are_exported_unchanged(capsys):
    for file in sorted(shared("transcripts/public").rglob("*.jsonl")):
        exports = []
        for options in ([], ["--keep-secrets"]):
            main(["export", str(file), "--format", "json", *options])
            exports.append(capsys.readouterr().out)
        assert exports[0] == exports[1], file.name
