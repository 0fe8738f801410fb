package builtin

import (
	"strings"

	"github.com/barge/barge/internal/chars"
)

// null stands for NULL among arguments and results.
const null = `\N`

func list(s string) []string { return strings.Split(s, "§") }

var (
	words = list(`§a§abc§ABC§ab§b§c§ §abc  §  a b  §a,b,,c§,§aaa§aa§héllo wörld§é§ö§日本語§😀x§it's§a\b§"q"§select§1§` +
		`The quick brown-fox 2jumps [over] @the {lazy} Dog_Z§ÀÉîõü añd then ASCII that is long§12§ 1.50 §true§2020-02-29§1 day§NaN`)
	instants = list(`2000-01-01§2020-02-29 12:34:56.789012§1999-12-31 23:59:59.999999§2024-03-10 02:30§2024-03-09 02:30§` +
		`2024-11-03 01:30§2024-11-03 05:30:00+00§2024-11-03 06:30:00+00§2021-01-03 00:00:01.5§2023-01-31 13:00§2024-12-30 11:11:11§1970-01-01§` +
		`1850-06-15 08:00§0001-01-01§0001-12-31 BC§0044-03-15 12:00 BC§0101-05-05 BC§4714-11-25 BC§294276-12-30§2900-08-22§infinity§-infinity`)
	zones = list(`UTC§Asia/Kolkata§Europe/London§america/new_york§PST§+05:30§-3§UTC+2§nowhere`)
	units = list(`microseconds§milliseconds§second§MINUTE§hour§day§week§month§quarter§year§decade§century§millennium§` +
		`dow§isodow§doy§isoyear§julian§epoch§timezone§timezone_hour§timezone_minute§yrs§fortnight`)
	moderateFloats = list(`0§-0§1§-1§0.1§2.5§-3.5§3.141592653589793§1.5707963267948966§355§123456.789§2147483647.5§1e-300§NaN§Infinity§-Infinity`)
	lists          = list(`{}§{a}§{a,abc}§{""," a","b,c","null","q\"\\"}§{é,ABC}`)
	smallInts      = list(`0§1§2§3§-1§-2§5§9§20`)
	subjects       = list(`§a§abc§ABC§abcabc§aaa§foobarbaz§ab12cd345§a b  c§héllo wörld§É§a.c§a%c§a_c§a\c§x` + "\n" + `abc` + "\n" + `§the cat, concat§[a]{2}§abcd`)
	regexps        = list(`§a§^a§c$§b*§a|ab|abc§(a|b)+§(b)(c)?§.§.*§^.*$§a.c§\d+§\D+§\s+§\w+§[[:alpha:]]+§[^a-c]§[]a]§[a\-c]§[\d_]§[[:upper:]]§é§` +
		`a{2}§a{1,2}§a{2,}§a{,2}§a+?§.*?(\d+)§(.*?)(\d+)$§b(..)§(?:ab)+§(?i)abc§(?n)^abc$§\ycat\y§\mcat\M§\Ya§\Aa§c\Z§\.§\\§\x61§\u00e9§\141§` +
		`***=a.c§(?x) a b # c§(§)§[a§a**§*a§a{3,2}§a{300}§a{1§\§\q§[c-a]§[[:foo:]]§(x)?a§\1§^§$§a*§()§a||b§(?#c)a§^*§[a-c-e]§(?z)a`)
	regexpFlags = list(`§i§g§gi§n§x§q§p§w§z`)
	likes       = list(`§%§_§a%§%c§%b%§a_c§a%c§abc§ABC§%a%b%c%§___§%_§_%_§%__c§a\%c§a\_c§a\\c§abc\§a\§%\§h_llo%§%w_rld§%é%§%a_c%c§%%a§%_a_%§É§aa%aa`)
	similars    = list(`§%§a%§a_c§(a|b)%§%#"b#"%§%#"o_b#"%§%#"[0-9]+#"%§%\"b%\"c§[%_]%§[^]a]%§[[:alpha:]_]+§a.c§^a$§a\c§#"#"#"§a#§a{3}`)
	escapes     = list(`§#§\§é§ab§%`)
)

var typeSamples = map[string][]string{
	"bool": list(`t§f`),
	"int2": list(`0§1§-1§2§7§-7§100§181§32767§-32768`),
	"int4": list(`0§1§-1§2§3§-3§7§12§31§33§1000§46341§2147483647§-2147483648`),
	"int8": list(`0§1§-1§2§-7§10§64§10239§10240§-20971519§3037000500§4294967295§4294967296§9007199254740993§` +
		`4611686018427387904§9223372036854775807§-9223372036854775808`),
	"float4": list(`0§-0§1§-1§0.1§2.5§-3.5§16777216§1e-30§3e38§NaN§Infinity§-Infinity`),
	"float8": list(`0§-0§1§-1§0.1§0.5§-0.75§1.1§2§2.5§-3.5§3§10§27§30§45§60§90§135§-180§1000§0.001§123456.789§2147483647.5§` +
		`1e-300§1e300§1.7e308§9.3e18§NaN§Infinity§-Infinity`),
	"numeric": list(`0§0.00§1§1.0§-1§0.5§-2.5§2§3.14159§10§-0.045§99.995§12345.678§0.000000000000000001§922337203685477.5807§` +
		`4611686018427387904§9223372036854775807§-9223372036854775807§123456789012345678901234567890.12§NaN§Infinity§-Infinity`),
	"text": words, "varchar": words, "bpchar": words, "unknown": words,
	"name":       append(list(strings.Repeat("é", 31)), words...),
	"bytea":      list(`\x§\x00§\x61§\x616263§\x6200ff5c§\xc3a9§\x80§\xffffffff§\x0102030405060708§\x6125§\x5f§\x` + strings.Repeat("0a1b2c", 19)),
	"oid":        list(`0§1§23§1042§1700§2147483648§4294967295`),
	"tid":        list(`(0,1)§(0,2)§(7,65535)§(2147483647,0)`),
	"xid":        list(`0§3§1000§4294967295`),
	"char":       list(`§a§r§\303`),
	"int2vector": list(`1§1 2§0 -3 100`),
	"_int2":      list(`{}§{1}§{1,2}§{-32768,100,7}`),
	"_int4":      list(`{}§{1}§{NULL}§{2,1,NULL,1}§{1,2}§[0:2]={3,-1,7}§{{1,2},{3,NULL}}§{{2,1}}§[2:2][0:1]={{1,2}}`),
	"_numeric":   list(`{}§{1.0}§{1,2}§{NaN,-2.5,1.00,NULL}§{{0.5},{123456789012345678901234567890.12}}`),
	"_text":      lists, "_name": lists,
	"date":      list(`2000-01-01§2020-02-29§1999-12-31§2021-01-03§2024-03-10§0001-01-01§0044-03-15 BC§4714-11-24 BC§5874897-12-31§infinity§-infinity`),
	"timestamp": instants, "timestamptz": instants,
	"interval": list(`0§1 day§24:00§-1 day§1 mon§30 days§-13 mons§1 year 2 mons 3 days 04:05:06.789§-1 mon 45 days -30:00§1 mon -00:00:01§` +
		`00:15§-05:30§0.000001§123 years§-400 days 49:00§2147483647 days§2562047788:00:54§infinity§-infinity`),
}

// argumentSamples has the values of arguments that are written in a language of
// their own, or would be costly at the ends of their type. Nil means the type's.
var argumentSamples = map[string][][]string{
	// PostgreSQL's average overflows with the squares that it does not need, and its right with the least integer.
	"avg/float8 sin cos tan cot": {moderateFloats},
	"right":                      {nil, append(list(`2147483647§-2147483647`), smallInts...)},
	"sum/interval avg/interval":  {list(`0§1 day§-13 mons§1 year 2 mons 3 days 04:05:06.789§-05:30§0.000001§infinity§-infinity`)},
	"make_interval":              {nil, nil, nil, nil, nil, nil, moderateFloats},
	"cast/char>bpchar cast/bpchar>char cast/name>char cast/text>char cast/varchar>char": {list(`a§rx`)},
	"~~ !~~ ~~* !~~* like notlike":                    {subjects, likes},
	"~/text,text ~/name,text ~/bpchar,text !~ ~* !~*": {subjects, regexps},
	"like_escape":              {append(list(`a#%§##§#\§é%\`), likes...), escapes},
	"similar_to_escape":        {similars, escapes},
	"substring/text,text":      {subjects, regexps},
	"substring/text,text,text": {subjects, similars, escapes[:3]},
	"regexp_like regexp_split_to_table regexp_split_to_array regexp_match regexp_matches": {subjects, regexps, regexpFlags},
	"regexp_count":                       {subjects, regexps, smallInts, regexpFlags},
	"regexp_substr":                      {subjects, regexps, smallInts[:4], smallInts[1:3], regexpFlags[:2], smallInts[:4]},
	"regexp_instr":                       {subjects, regexps, smallInts[1:4], smallInts[:3], smallInts[:3], regexpFlags[:2], smallInts[:4]},
	"regexp_replace":                     {subjects, regexps, list(`§X§<\&>§\2\1§\\\q\`), smallInts[:4], smallInts[:5], regexpFlags},
	"regexp_replace/text,text,text,text": {subjects, regexps, list(`X§<\&>§\2\1`), regexpFlags},
	"array_fill":                         {nil, list(`{}§{0}§{2}§{2,3}§{-1}§{NULL}§{{1}}`), list(`{}§{0}§{-1,5}§{2147483647}`)},
	"array_length array_lower array_upper trim_array generate_subscripts": {nil, smallInts[:5]},
	"array_position":                  {nil, nil, smallInts},
	"parse_ident":                     {list(`a§A.b§ "A""b" . c§a.§.a§""§"a§a b§1a§é$1(int)§`)},
	"repeat lpad rpad":                {nil, smallInts},
	"split_part":                      {words[8:14], words[:13], smallInts},
	"string_to_table string_to_array": {words[:18], words[:13], words[:7]},
	"chr":                             {list(`0§-1§65§233§55296§128512§1114112`)},
	"factorial":                       {append(list(`25§40000`), smallInts...)},
	"round trunc":                     {nil, smallInts},
	"encode":                          {nil, list(`hex§BASE64§escape§rot13`)},
	"decode":                          {list(`§61 62§6§6 1§zz§YQ==§YWI=§YW Jj§YQ§Y===§YQ==YQ==§a\\b\001§\9`), list(`hex§base64§escape`)},
	"convert_to convert_from length":  {nil, list(`UTF8§utf-8`)},
	"convert":                         {nil, list(`UTF8`), list(`UTF8§LATIN1`)},
	"pg_size_bytes":                   {list(`1§1 kB§-1.5mb§ 2e3 GB §1e§10 B§3 bytes§9999999 PB§kB§1 x§.5TB§`)},
	"format":                          {list(`§%s§%%§%I§%L§[%5s]§[%-5s]§%1$s %1$L§%2$s§%s %s§%0$s§%§%x§%1$§%*s§%1$*1$s§%*1s§%--3s|§%99999999999s§é%é`)},
	"extract date_part date_trunc":    {units, nil, zones},
	"date_add date_subtract":          {nil, nil, zones},
	"generate_series/timestamptz,timestamptz,interval,text": {nil, nil, nil, zones},
	"timezone/text,timestamp timezone/text,timestamptz":     {zones},
	"make_date make_timestamp make_timestamptz": {
		list(`2024§2023§1§-44§0§300000`), list(`1§2§3§12§13`), list(`1§10§29§31`), list(`0§2§23§24`), list(`0§30§59§60`), list(`0§0§1.5§59.9999999§60§-1§NaN`), zones,
	},
	"to_char": {nil, list(`§YYYY-MM-DD HH24:MI:SS.US§FMDay, FMDDth FMMonth yyyy§DAY day Dy DY MONTH month Mon MON§HH12:MI am P.M. HH bc A.D.§` +
		`Y,YYY YYY YY Y IYYY IYY IY I IW ID IDDD§DDD D W WW Q CC J RM rm FMRM§MS FF1 FF2 FF5 SSSS FMMS FMMI FMSS§TZ tz TZH:TZM OF FMOF§` +
		`"Year" YYYY\"é "a\"b" DDTH MMth§YYYY-MM-DD"T"HH24:MI:SSOF§TMMonth TMDay FXYYYY Dd Hh`)},
}

// samplesFor returns the values to try for one argument. An entry for the
// overload wins over one for the name.
func samplesFor(c callee, arg int) []string {
	samples := typeSamples[c.args[arg].Name]
	for _, key := range []string{c.name, c.id()} {
		for keys, lists := range argumentSamples {
			if chars.HasWord(keys, key) && arg < len(lists) && lists[arg] != nil && c.args[arg] != tBytea {
				samples = lists[arg]
			}
		}
	}
	if c.f.TakesNulls {
		return append([]string{null}, samples...)
	}
	return samples
}
