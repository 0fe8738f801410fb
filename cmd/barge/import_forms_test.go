package main

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

func TestImportLayouts(t *testing.T) {
	const plain = "id int8, name text: 1|Ann / 2|Bo"
	const words = "name text, city text: Ann|Rome / Bo|Oslo"
	const amounts = "name text, amount int8: Ann|1 / Bo|2"
	const single = "amount numeric: 1.5 / 2.25"
	startImporting(t).check("", []importCase{
		{"id,name\n1,Ann\n2,Bo", "", plain, "Loaded 2 rows"},
		{"id;name\r\n1;Ann\r\n2;Bo\r\n\x1a", "", plain, "semicolon-separated, UTF-8, CRLF"},
		{"id\tname\r1\tAnn\r2\tBo\r", "", plain, ""},
		{"id|name\n1|Ann\r\n2|Bo\r", "", plain, "CRLF and CR"},
		{"id,name\r\r\n1,Ann\r\r\n2,Bo\r\r\n", "", plain, ""},
		{"sep=:\nid:name\n1:Ann\n2:Bo\n", "", plain, ""},
		{"id name\n1 Ann\n2 Bo\n", "--delimiter space", plain, ""},
		{"id, name\n1, Ann\n2, \"Bo\"\n", "", plain, "trimmed"},
		{"'id','name'\n1,'Ann'\n2,'Bo'\n", "", plain, ""},
		{"id,name,\n1,Ann,\n2,Bo,\n,,\n", "", plain, "left out 1 column"},
		{"id,name\n1,Ann,\n  \n2,Bo\x00\x00\n", "", plain, "NUL"},
		{"id,name\n1,Ann\n\uFEFFid,name\n2,Bo\n", "", plain, "repeated header, on line 3"},
		{"# a, b\n# c\nid,name\n1,Ann\n# d\n2,Bo\n", "", plain, "skipped lines 1 to 2"},
		{"#id,name\n1,Ann\n2,Bo\n", "", plain, ""},
		{"```csv\nid,name\n1,Ann\n2,Bo\n```\n", "", plain, ""},
		{" id | name\n----+-----\n  1 | Ann\n  2 | Bo\n(2 rows)\n\n", "", plain, "(2 rows)"},
		{"a\"\nb\nid,name\n1,Ann\n2,Bo\n3,Cy\n", "--skip 2 --skip-footer 1", plain, ""},
		{"id,name\n%x\n1,Ann\n2,Bo\n", "--comment %", plain, ""},

		{"Title\n\nname,city\nAnn,Rome\nBo,Oslo\n", "", words, "skipped line 1"},
		{"Sales report\nname,city\nAnn,Rome\nBo,Oslo\n", "", words, ""},
		{"Values,\nname,city\nAnn,Rome\nBo,Oslo\n", "", words, ""},
		{"Report,Sales\nExported,2024-01-01\n\nname,amount\nAnn,1\nBo,2\n", "", amounts, ""},
		{"Report,Sales\nRows,2\n\nname,amount\nAnn,1\nBo,2\n", "", amounts, ""},
		{"who,zip\nAl,N1\n\nAnn,W1\nBo,1\nCy,2\n", "", "who text, zip text: Al|N1 / Ann|W1 / Bo|1 / Cy|2", ""},
		{"Details,Values\nname,amount\nAnn,1\nBo,2\n", "", amounts, ""},
		{"name,amount\n,$\nAnn,1\nBo,2\n", "", amounts, "skipped line 2 under the header"},
		{"name,amount\n,-\nAnn,1\nBo,2\n", "", amounts, "under the header"},
		{"name,amount\nAnn,1\nBo,2\nTotal,3\n", "", amounts, `skipped line 4 of totals: "Total,3"`},
		{"name,amount\nAnn,1\nBo,2\n\nSource: a survey\nAll rights reserved\n", "", amounts, "skipped lines 5 to 6"},
		{"name,amount\nAnn,1\nBo,2\nTotal,3\n", "--skip-footer 0", amounts + " / Total|3", ""},
		{"name,amount\nAnn,1\nBo,2\nTotal,7\n", "", amounts + " / Total|7", "--skip-footer 1"},
		{"name,amount\nAnn,1\nBo,2\nCy,3\n", "", amounts + " / Cy|3", ""},
		{"name,amount\nAnn,1\nBo,2\nCy\n", "", amounts + " / Cy|∅", "too few fields, on line 4"},
		{"name,amount\nAnn,1\nBo,2\nPage Smith,\n", "", amounts + " / Page Smith|∅", ""},
		{"v,w\ntbd,tbd\n1,2\n3,4\n", "", "v text, w text: tbd|tbd / 1|2 / 3|4", ""},
		{"v\nRome\nt\tu\n", "", "v text: Rome / t\tu", ""},
		{"v,w\nunknown,\n1,a\n2,b\n", "", "v text, w text: unknown|∅ / 1|a / 2|b", ""},
		{"Report, 2024\nname;n\nAnn;1,5\nBo;2,5\n", "", "name text, n numeric: Ann|1.5 / Bo|2.5", ""},
		{"id,Sales,\n,Q1,Q2\n1,2,3\n2,3,4\n", "", "id int8, sales_q1 int8, sales_q2 int8: 1|2|3 / 2|3|4", ""},

		{"amount\n1,5\n2,25\n", "", single, "one column"},
		{"A report\n\"\"\namount\n1.5\n2.25\n", "", single, ""},
		{"amount\n$\n1.5\n2.25\n", "", single, ""},
		{"amount\n1.5\n\n2.25\n", "--keep-blank-rows", "amount numeric: 1.5 / ∅ / 2.25", ""},
		{"name\nLee, Ann\nDoe, Bo\nname\n\\.\n", "", `name text: Lee, Ann / Doe, Bo / name / \.`, ""},
		{"id,tags\n1,a;b\n2,c;d\n", "", "id int8, tags text: 1|a;b / 2|c;d", ""},

		{"1,5;2,5\n3,5;4,5\n", "", "column_1 numeric, column_2 numeric: 1.5|2.5 / 3.5|4.5", "no header"},
		{"Ann,\nBo,25\n", "", "column_1 text, column_2 int8: Ann|∅ / Bo|25", ""},
		{"Ann,01234\nBo,02345\n", "", "column_1 text, column_2 text: Ann|01234 / Bo|02345", ""},
		{"Ann,Rome\nBo,Oslo\n", "--no-header", "column_1 text, column_2 text: Ann|Rome / Bo|Oslo", ""},
		{"1,2\n3,4\n", "--header", "_1 int8, _2 int8: 3|4", ""},
		{"land,2019,2020\nDE,83,84\n", "", "land text, _2019 int8, _2020 int8: DE|83|84", ""},
		{",No\n0,7\n", "", "column_1 int8, no int8: 0|7", ""},
		{"a,b\n", "", "a text, b text: ", "0 rows"},

		{"a,b\n1,\"x \"\"y\"\",\r\nz\"\n2,\"\"\n3,\n4, x \n", "", "a int8, b text: 1|x \"y\",\r\nz / 2| / 3|∅ / 4| x ", ""},
		{"\"a\",\"b\"\n\"\",\"x\"\n\"2\",\"\"\n", "", "a int8, b text: ∅|x / 2|∅", "all values are quoted"},
		{`a,b` + "\n" + `1,"say \"hi\", c:\\"`, "", `a int8, b text: 1|say "hi", c:\`, ""},
		{`a,b` + "\n" + `1,"c:\"` + "\n2,x", "", `a int8, b text: 1|c:\ / 2|x`, ""},
		{"a,b\n1,5\" nail\n2,\"Al\" Y\n", "", `a int8, b text: 1|5" nail / 2|"Al" Y`, ""},
		{"a\tb\n1\t\"open\n2\t5\" nail\n3\t\\N\n", "", `a int8, b text: 1|"open / 2|5" nail / 3|∅`, "no quoting"},
		{"a\tb\n1\t\"x\ny\"\n2\t5\" nail\n", "", "a int8, b text: 1|x\ny / 2|5\" nail", ""},
		{"a,b\n1,\"open\n2,x\n", "", "", "t.csv, line 2: a quoted field is not closed"},
		{"a,b\n1,x\n2,y,z\n", "", "", "t.csv, line 3: the row has 3 fields"},
		{"a,b\n1,x\x00y\n", "", "", "line 2: a field has a NUL"},
		{"\n \n", "", "", "is empty"},
		{"PK\x03\x04\x14\x00", "", "", ".xlsx"},
		{"\x7fELF\x02\x01\x01\x00\x03\x04", "", "", "binary data"},
		{strings.Repeat("a,", 1600) + "a\n", "", "", "at most 1600 columns"},
	})
}

func TestImportValues(t *testing.T) {
	startImporting(t).check("", []importCase{
		{"a;b\n1.234;x\n", "", "", `line 2: column a: a decimal mark cannot be told from a thousands separator in "1.234"`},
		{"a;b\n1.234;x\n", "--decimal comma", "a int8, b text: 1234|x", ""},
		{"a;b\n1.234;0,5\n", "", "a int8, b numeric: 1234|0.5", "as in other columns"},
		{"a,b\n1.234,\"1,234\"\n", "", "a numeric, b int8: 1.234|1234", ""},
		{"a,b\n1.5,\"1,2\"\n", "", "a numeric, b text: 1.5|1,2", ""},
		{"a,b\n01/02/2024,1\n", "", "", "--date-order dmy"},
		{"a,b\n01/02/2024,1\n", "--date-order mdy", "a date, b int8: 2024-01-02|1", ""},
		{"a,b\n01/02/2024,1\n", "--type a=text", "a text, b int8: 01/02/2024|1", ""},
		{"a,b\n01/02/55,13/01/2024\n", "--first-year 1930", "a date, b date: 1955-02-01|2024-01-13", "1930 to 2029"},
		{"date,b\n45306,1\n", "", "date int8, b int8: 45306|1", "--type date=date"},
		{"date,b\n45306,45306.5\n", "--type date=date --type b=timestamp", "date date, b timestamp: 2024-01-15|2024-01-15 12:00:00", ""},
		{"a,b\nNA,NA\n5,DE\n", "", "a int8, b text: ∅|NA / 5|DE", ""},
		{"a,b,c\n-99,-99,NA\n5,DE,1\n", "--null -99", "a int8, b text, c text: ∅|∅|NA / 5|DE|1", ""},
		{"a,b\n$1.50,5%\n(€2),6 %\n", "--strip $ --strip € --strip %", "a numeric, b int8: 1.50|5 / -2|6", ""},
		{"a,b\n1,true\n", "--all-text", "a text, b text: 1|true", ""},
	})
}

func TestImportEncodings(t *testing.T) {
	encode := func(e encoding.Encoding, text string) string {
		encoded, err := e.NewEncoder().String(text)
		must(t, err)
		return encoded
	}
	const text, want = "id;Größe\r\n1;Zoë’s €\r\n", "id int8, grosse text: 1|Zoë’s €"
	const han = "id,名前\n1,東京都千代田区\n"
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, err := z.Write([]byte(encode(charmap.Windows1252, text)))
	must(t, err)
	must(t, z.Close())
	startImporting(t).check("", []importCase{
		{"\uFEFF" + text, "", want, ""},
		{encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), text), "", want, "UTF-16LE"},
		{encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), text), "--encoding utf-16", want, "UTF-16BE"},
		{encode(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), text), "", want, ""},
		{encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), han), "", "id int8, 名前 text: 1|東京都千代田区", ""},
		{encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), text) + "\x00\xd8x\x00", "", "", "line 3: the text is not valid UTF-16LE"},
		{encode(charmap.Windows1252, text), "", want, "Windows-1252"},
		{encode(charmap.Windows1252, text), "--encoding utf8", "", "line 1: the text is not valid UTF-8"},
		{packed.String(), "", want, ""},
		{packed.String()[:packed.Len()-5], "", "", "t.csv"},
		{text + "2;Zo\xeb\n", "", "", "line 3: the text is not valid UTF-8"},
		{encode(charmap.Windows1251, "id,name\n1,Москва\n"), "", "", "--encoding"},
		{encode(charmap.Windows1251, "id,name\n1,Москва\n"), "--encoding cp1251", "id int8, name text: 1|Москва", ""},
		{encode(japanese.ShiftJIS, han), "", "", "--encoding"},
		{encode(japanese.ShiftJIS, han), "--encoding Shift_JIS", "id int8, 名前 text: 1|東京都千代田区", ""},
	})
}
