import type { Span } from "./span.ts";
import {
  isLocation,
  isLongAndRandom,
  isStandIn,
  looksGenerated,
  looksLikePassword,
  looksLikeToken,
} from "./values.ts";

interface Shape {
  /** The secret is the end of the match. A first group is what leads up to it, and is kept. */
  pattern: RegExp;
  isSecret?: (value: string) => boolean;
}

const isLiteral = (value: string) => !isStandIn(value) && !isLocation(value);
/** `hf_hub_download` and `sk-learn-compatible-estimators` start like tokens too. */
const hasGeneratedTail = (token: string) => looksGenerated(token.slice(4)) && !/x{8}/i.test(token);

/** The words in quotes, or else one word. */
const ARGUMENT = String.raw`((?<=")[^"\n]{1,200}(?=")|(?<=')[^'\n]{1,200}(?=')|(?<!["'])[^\s"'\x60]{1,200})`;
/** The rest of one command, up to an option. */
const OPTIONS = String.raw`(?:(?:[^\n|;&]|\\\n){0,300}? )?`;
const AFTER_PROGRAM = String.raw`(?:\.exe)? ${OPTIONS}`;
/** What stands just before the password in the commands that take one. */
const PASSWORD_OPTIONS = [
  `(?:mysql|mysqldump|mysqladmin|mariadb)${AFTER_PROGRAM}-p`,
  `(?:mongo(?:sh|dump|restore|import|export)?|(?:docker|podman|az|acr|oc|cf|registry) login)${AFTER_PROGRAM}-p[ =](?!-)`,
  `(?:sqlcmd|bcp|osql|(?:un)?zip)${AFTER_PROGRAM}-P ?(?![ -])`,
  `redis-cli${AFTER_PROGRAM}-a `,
  `ldap[a-z]{3,6}${AFTER_PROGRAM}-w `,
  `ssh-keygen${AFTER_PROGRAM}-[NP] `,
  `smbclient${AFTER_PROGRAM}-U ?[^\\s%]{1,100}%`,
  String.raw`htpasswd -[a-zA-Z]{0,5}b[a-zA-Z]{0,5} \S{1,300} \S{1,100} (?=\S)`,
  "sshpass -p ?",
  "pass(?:in|out) pass:",
  "(?:store|key)pass ",
  `ConvertTo-SecureString (?=["'])`,
];
/** As in `docker run --name mongo -p 27017:27017`. */
const PORT_MAPPING = /^(?:[\d.]{7,15}:)?\d{2,5}:\d{2,5}(?:\/\w+)?$/;
/** A command that reads a password from its input. */
const READS_PASSWORD = String.raw`(?:sudo (?:-\w+ |["']{2} ){0,3}(?:-[a-z]?S|--stdin)|${OPTIONS}(?:--password-stdin|--with-token|passwd --stdin|chpasswd))\b`;

// A repeat is either bounded or takes all that it reads into the match, so the time is linear in the text.
const SHAPES: Shape[] = [
  { pattern: /(<(?:[Pp]assword|[Pp]assphrase|[Aa]piKey)>)[^<\n]{3,200}(?=<\/)/g, isSecret: isLiteral },
  { pattern: /(\bENV [A-Z_]{0,40}(?:PASSWORD|SECRET) )[^\s"'=]{3,200}/g, isSecret: isLiteral },
  // In a connection string a value runs to the next semicolon.
  {
    pattern: /(;\s?(?:Password|Pwd|PWD)=)(?:\{[^}\n]{1,200}\}|[^;\n"'`=+]{3,60})(?=;)/g,
    isSecret: isLiteral,
  },
  { pattern: /(\b(?:uid|user(?: id)?)=[^;\n]{1,60}; ?pwd=)[^\s;"'`{]{3,60}/gi, isSecret: isLiteral },
  // Go's MySQL driver, and a line of .netrc.
  { pattern: /(\w:)[^\s:"'`]{3,100}(?=@(?:tcp|unix)\()/g, isSecret: isLiteral },
  {
    pattern: /(\bmachine \S{1,100}\s{1,20}login \S{1,100}\s{1,20}password )[^\s"'`]{1,200}/g,
    isSecret: isLiteral,
  },
  {
    pattern:
      /\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|whsec_|AIza|GOCSPX-|ya29\.|sk-(?:ant|proj|svcacct|admin|or)-|pypi-AgE|do[opr]_v1_|dckr_pat_|hvs\.|sbp_|AGE-SECRET-KEY-|sntry[su]_)[\w-]{16,}|\bAT[AC]TT[\w=-]{20,}/g,
    isSecret: hasGeneratedTail,
  },
  {
    pattern: /\b(?:sk-|npm_|hf_|gsk_|xai-|pplx-|r8_|ntn_|dapi)[A-Za-z\d]{20}[\w-]*/g,
    isSecret: hasGeneratedTail,
  },
  { pattern: /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g },
  // A JSON Web Token.
  { pattern: /(?<![\w-])eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}(?:\.[\w-]+)?/g },
  // A Telegram bot's token, alone or after "bot" in a URL.
  {
    pattern: /(?<!\d)\d{8,10}:(?:AA[\w-]{30,}|[\w-]{35}(?![\w-]))/g,
    isSecret: (token) => /[A-Z]/.test(token),
  },
  { pattern: /(discord(?:app)?\.com\/api\/webhooks\/\d{1,30}\/)[\w-]{30,}/g },
  { pattern: /([?&](?:sig|X-Amz-Signature|X-Goog-Signature)=)[\w%+/=-]{20,}/g },
  {
    pattern: /(\b(?:[Bb]earer|[Aa]uthorization["']?: ["']?(?:[Bb]asic|[Tt]oken)) )[\w.~+/-]{8,}(?<!\.)=*/g,
    isSecret: (value) => looksGenerated(value) && isLiteral(value),
  },
  {
    pattern: /(\bauthorization["']?: ["']?(?:bearer|basic|token) )[\w.~+/-]{12,}(?<!\.)=*/gi,
    isSecret: (value) => isLiteral(value) && !/^[A-Z_]+$|^[a-z_-]*[Tt]oken$|^authenticat/.test(value),
  },
  {
    pattern: /(\b[Aa]uthorization["']?: ["']?(?:[A-Za-z-]{1,12} )?|[?&]key=)[\w.~+/-]{16,400}(?<!\.)=*/g,
    isSecret: looksLikeToken,
  },
  {
    pattern:
      /((?:\b[Cc]ookie: |\s(?:-b|--cookie)[ =]["']?)(?:[\w.-]{1,60}=[^\s;]{0,200}; ?){0,10}?[\w.-]{0,30}(?:[Ss]ess|SESS|sid|SID)[\w.-]{0,20}=)[^\s;"']{8,}/g,
    isSecret: isLiteral,
  },
  // A token in the place of a URL's user.
  { pattern: /(:\/\/)[\w-]{24,200}(?=@)/g, isSecret: looksGenerated },
  {
    // A password in a URL ends at the last @ before the host. Digits followed by a path or a query are a port.
    pattern:
      /(:\/\/(?:[\w.%+~-]{0,100}|[\w.+-]{1,64}@[\w.-]{1,100}(?=:[^\s/]{1,200}@)):)(?!\d{1,5}[/?#,;)\]|])[^\s@"'`]{1,200}(?:@(?:[^\s@/?"'`,]{0,100}|\w{1,4}\/\w{1,30}(?=@[\w-]+\.))){0,5}(?<!\/)(?=@(?!sha256:)[\w[$])/g,
    isSecret: (value) => !isStandIn(value),
  },
  {
    pattern:
      /(\bcurl (?:[^\n]|\\\n){0,300}?(?<=\s)(?:-u ?|--user[ =])["']?[\w.@-]{1,100}:)[^\s"'\x60]{1,200}/g,
    isSecret: isLiteral,
  },
  {
    pattern: new RegExp(String.raw`(\b(?:${PASSWORD_OPTIONS.join("|")})["']?)${ARGUMENT}`, "g"),
    isSecret: (value) => isLiteral(value) && !PORT_MAPPING.test(value),
  },
  {
    pattern: new RegExp(
      String.raw`(\b(?:echo (?:-[ne] )?|printf (?:["']?%s(?:\\n)?["']? )?)["']?)${ARGUMENT}(?=["']? ?\|\s{0,20}${READS_PASSWORD})`,
      "g",
    ),
    isSecret: isLiteral,
  },
  {
    pattern: new RegExp(
      String.raw`((?:\bsudo -S|--password-stdin|--with-token)\b[^\n|;&<]{0,200}<<< ?["']?)${ARGUMENT}`,
      "g",
    ),
    isSecret: isLiteral,
  },
  // A user and a password as a pair: in Python's requests, in a sentence, and in a line of .pgpass.
  {
    pattern: /((?:\bauth ?= ?|(?:Basic|Digest)Auth)\([^\n,()]{1,100}, ?["'])[^\n"']{1,200}(?=["'],?\))/g,
    isSecret: isLiteral,
  },
  {
    pattern:
      /(\b(?:[Cc]reds|[Cc]redentials|[Ll]ogin|[Ll]og in (?:with|as))(?: for [\w.-]{1,40})?(?: are| is|:|(?<=with|as)) [`"']?[\w.@+-]{1,64}(?::| ?\/ ?))[^\s"'`/]{3,100}[^\s"'`/.,;)](?![\w/])/g,
    isSecret: (value) => isLiteral(value) && (looksLikePassword(value, true) || isLongAndRandom(value)),
  },
  {
    pattern:
      /(:(?<=[\w*]:)(?<!\.(?:log|txt|md|json|ya?ml|[cjt]sx?|py|go|rs|rb):)(?:[1-6]?[56][45]\d\d|25060|26257|\*):(?:[A-Za-z_][\w-]{0,62}|\*):(?:[A-Za-z_][\w.@-]{0,62}|\*):)[^\s"'`]{3,200}(?=["'`]|\s*$| >)/gm,
    isSecret: isLiteral,
  },
  {
    // In "add a --password option" the next word is no value, so one without quotes must be more than letters.
    pattern: new RegExp(
      String.raw`(--(?:[a-z]{1,20}-){0,2}(?:password|passphrase|token|secret|api-key) (?:["']|(?=[^\s"'\x60]{0,100}[\d!@#])(?![-(]|id=)))${ARGUMENT}`,
      "g",
    ),
    isSecret: (value) => value.length > 3 && isLiteral(value),
  },
  {
    pattern:
      /(\b(?:IDENTIFIED BY|(?:WITH|ENCRYPTED|LOGIN|(?:ROLE|USER) \w{1,60}) PASSWORD) ')[^'\n]{1,200}(?=')/gi,
    isSecret: isLiteral,
  },
];

/** Finds the secrets that are known by their own shape, or by their place in a URL, a header or a command. */
export function findSecretsByShape(text: string): Span[] {
  const spans: Span[] = [];
  for (const { pattern, isSecret } of SHAPES) {
    // `matchAll` would copy the pattern for every text, which costs more than searching a short one.
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [start, end] = [match.index + (match[1]?.length ?? 0), pattern.lastIndex];
      if (isSecret?.(text.slice(start, end)) ?? true) spans.push([start, end]);
    }
  }
  return spans;
}
