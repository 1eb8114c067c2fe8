import fc from "fast-check";
import { expect, test } from "vitest";
import { maskCommonSecrets } from "./mask.ts";

// Put together here, so that no scanner takes this file for a leak.
const random = "a1B2c3D4e5".repeat(4);
const pem = (body: string) => `-----BEGIN RSA PRIVATE ${"KEY"}-----${body}`;

const SECRETS = [
  ["use ", `ghp_${random}`, " for the API"],
  ["key ", `sk-ant-api03-${random}`, ""],
  ["用", `sk-svcacct-${random}_${random}`, "调用"],
  ["", `AKIA${"A1B2C3D4E5F6G7H8"}`, " is the id"],
  ["https://api.telegram.org/bot", `1234567890:AA${random.slice(7)}`, "/getMe"],
  ["Authorization: Bearer ", random, "."],
  ["authorization: token ", random, ""],
  ['"Authorization": "Basic ', "dXNlcjpodW50ZXIy==", '"'],
  ["postgres://app:", "hunter2hunter2", "@db/shop"],
  ["postgres://app:", "p@ss@word", "@db:5432/shop?user=a@b.com"],
  ["redis://:", "a/b#c?d", "@cache:6379"],
  ["smtp://me@example.com:", "letters", "@mail.example.com"],
  ["AWS_SECRET_ACCESS_KEY=", `${random.slice(20)}/+${random.slice(22)}`, " aws s3 ls"],
  ["aws_secret_access_key = ", `/${random.slice(1)}`, "\r\n"],
  ["AWS_SECRET_ACCESS_KEY=", ["wJalrXUtnFEMI", "K7MDENG", "bPxRfiCYEXAMPLEKEY"].join("/"), ""],
  ["API_TOKEN=", "gwiBzyugxTCkxVXjmacssQMb", ""],
  ["SECRET_KEY=", random, " make"],
  ["SECRET_KEY_BASE=", "0f9e8d7c".repeat(16), ""],
  ["STRIPE_KEY_PROD=", random, ""],
  ["AWS_SECRET_ACCESS_KEY=", `/ab/${random.slice(4)}`, ""],
  ["https://x-access-token:", random, "@github.com/acme/shop"],
  ["https://", random, "@github.com/acme/shop"],
  ["Cookie: theme=dark; sessionid=", random, "; lang=en"],
  ["DB_PASSWORD=", "john.smith", ""],
  ["DB_PASSWORD=", "MySecretPassword", ""],
  ["(set DB_PASSWORD=", "(abc123)", " first)"],
  ["DB_PASSWORD=“", "several words", "”"],
  ["**Password:** ", "hunter22", ""],
  ["<password>", "hunter22", "</password>"],
  ["User Id=sa;Password=", "several words", ";Server=db"],
  ["JWT_SECRET=", "supersecret", " && npm start"],
  ["PGPASSWORD=", "correcthorsebattery", " psql"],
  ["DB_PASS=", "Tr0ub4dor&3xyz", ""],
  ["DB_PASSWORD=", "8472!kdj", ""],
  ["DB_PASSWORD=", "84721234", "; make"],
  ["DB_PASSWORD=", "k(9x,Lq;2'z", ""],
  ["DB_PASSWORD=", "$ecr3t!", ""],
  ["DB_PASSWORD=", "pässwört", "，然后重启"],
  ['DB_PASSWORD="', "several words", '" make'],
  ['DB_PASSWORD="', 'with \\" inside', '"'],
  ['DB_PASSWORD="', "cutOff123", ""],
  ["POSTGRES_PASSWORD: ", "lettersonly", "\n"],
  ["set POSTGRES_PASSWORD: ", "lettersonly", " in the compose file"],
  ["  password: ", "lettersonly", "\n  port: 5432"],
  ["password = '", "Xy7$kLm9pQ", "'"],
  ['{"password":"', "correct horse battery", '","user":"me"}'],
  ['{\\"password\\": \\"', "hunter", '\\"}'],
  ['env["API_KEY"] = "', random, '"'],
  ["api_key  = ", "abcd1234.5678efgh", "\n"],
  ["X-Api-Key: ", random, ""],
  ["Server=db;Uid=sa;Pwd=", "letters", ";Initial Catalog=shop"],
  ["AccountName=shop;AccountKey=", `${random}+/==`, ";EndpointSuffix=core.windows.net"],
  ["https://example.com/?access_token=", random, "&page=2"],
  ["curl -s -u admin:", "hunter", " x"],
  ["mysql -u root -p", "hunter", " shop"],
  ["login --password ", "hunter2", " now"],
  ["login --password=", "hunter", " now"],
  ["login --db-password '", "two words", "'"],
  ["CREATE USER app WITH PASSWORD '", "hunter", "';"],
  ["", pem(`\n${random}\nab==\n-----END RSA PRIVATE KEY-----`), "\nthen deploy"],
  ['"', pem(`\\n${random}\\n${random}`), '" was cut off'],
];

const HARMLESS = [
  "SORT_KEY=created_at",
  "CACHE_KEY=v2-deps-20260101-linux",
  "AUTH_BYPASS=enabled",
  "SECOND_PASS=enabled",
  "token: Uint8Array",
  "password: string;",
  "DB_PASSWORD=settings.DB_PASSWORD",
  "DB_PASSWORD=os.environ['DB']",
  "USE_PASSWORD=always",
  "ACCESS_TOKEN=localStorage",
  "SSH_PRIVATE_KEY=id_ed25519",
  "token: Base64EncodedX509Certificate",
  "fix token: src/auth2/token3.ts:45",
  "npm run password:reset",
  "private_key: ed25519.Ed25519PrivateKey",
  "api_key: /sk-[a-zA-Z0-9]{32}/g",
  "password: Option<String>,",
  "API_KEY=settings.API_KEY",
  "SSH_KEY=~/.ssh/id_ed25519",
  "PRIVATE_KEY=/etc/ssl/server2024.pem",
  "PWD=/home/me/shop",
  "DB_PASSWORD_FILE=db1234",
  "token = defaultXMLHttpRequestAccessToken",
  "TOKEN_URL=https://example.com/oauth2/v4",
  "http://localhost:3000?user=a@b.com",
  "http://localhost:5173/@vite/client",
  "see https://example.com:8080/a@b",
  "ssh://git@github.com:acme/shop@v1",
  "postgres://user:password@localhost/db",
  "把 token: 改成从环境变量读取，超时设为30秒",
  "password: 改成从环境变量读取，超时设为30秒",
  "const token = readToken2(request);",
  "const secret = await vault.read(name);",
  "connect(user=name, password=typed)",
  "password: userPassword,",
  "password: process.env.DB_PASSWORD",
  "if (password === other) return;",
  'print("password: " + typed + "!")',
  'wrongPassword: "That is not your password"',
  "Reset the password: click the link in the mail.",
  "max_token: 10000000",
  "GITHUB_TOKEN=$TOKEN make",
  "API_KEY=your-key-here",
  "API_KEY=<your key>",
  "DB_PASSWORD=\nDB_HOST=localhost",
  "--- PASS: TestRetry2Of3 (0.01s)",
  "Add a --password option.",
  "mysql -u root -p shop",
  'token: "identifier"',
  "Use bearer authentication/authorization.",
  "It fails on -----BEGIN RSA PRIVATE KEY----- headers, so fix it and never touch the tax code",
  "revert 9fceb02d0ae598e95dc970b74767f19372d61af8",
];

test.each(SECRETS)("%j, %j, %j: only the middle is masked", (before, secret, after) => {
  expect(maskCommonSecrets(before + secret + after)).toBe(`${before}[masked]${after}`);
});

test.each(HARMLESS)("%j is left word for word", (text) => expect(maskCommonSecrets(text)).toBe(text));

test("masking a text again changes nothing", () => {
  const piece = fc.constantFrom(...SECRETS.map((parts) => parts.join("")), ...SECRETS.flat(), ...HARMLESS);
  const text = fc.array(fc.tuple(piece, fc.constantFrom(" ", "\n", ", "))).map((all) => all.flat().join(""));
  const isStable = (each: string) => {
    const masked = maskCommonSecrets(each);
    expect(maskCommonSecrets(masked)).toBe(masked);
  };
  fc.assert(fc.property(text, isStable), { seed: 1, numRuns: 2000 });
});
