package hybrid

import (
	"encoding/hex"
	"slices"
	"testing"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

const sampleSpan = 4100

// sampleLayout has been rewritten without the last ten rows, and has lost two since.
func sampleLayout() *layout {
	offsets, gone := newBitset(sampleSpan), newBitset(4090)
	offsets.addRange(0, 4090)
	gone.add(3)
	gone.add(7)
	return &layout{
		number: 5, ordinal: ordinal{after: 6, write: 7, part: 8, serial: 9}, span: sampleSpan, bytes: 100, starts: []int32{0, 2048, 4090},
		columns: []column{
			{0, sqltype.Int, zone{min: -2, max: 10, nulls: true}, []chunk{{tableam.BlockRef{Offset: 16, Len: 32}, 2}}, nil},
			{3, sqltype.Bytes, zone{min: 1, outOfLine: true}, []chunk{{tableam.BlockRef{Offset: 48, Len: 64}, 1}, {tableam.BlockRef{Offset: 112, Len: 1}, 2}}, nil},
		},
		offsets: ranked(offsets), gone: gone,
	}
}

func wantHex(t *testing.T, what string, got []byte, want string) {
	t.Helper()
	if hex.EncodeToString(got) != want {
		t.Errorf("%s is %x, want %s", what, got, want)
	}
}

func TestEntryFormat(t *testing.T) {
	const want = "01" + "06070809" + "64" + "020006" + "02" + "0005030c" + "021020" + "0312" + "013040" + "017001" +
		"0d" + "01000008000000000000808008" + "0d" + "0100fa07000000000000808008" + "00" + "0d" + "01000200060000000600808008" + "00"
	entry := must(sampleLayout().encode())
	wantHex(t, "the entry", entry, want)
	wantHex(t, "the parsed entry", must(must(parseEntry(entry, 5, sampleSpan)).encode()), want)
	for n := range entry {
		if _, err := parseEntry(entry[:n], 5, sampleSpan); pgerr.CodeOf(err) != pgerr.DataCorrupted {
			t.Errorf("%d bytes give %v", n, err)
		}
	}
}

func TestPageAndChunkFormats(t *testing.T) {
	var p tableam.Page
	formatStampPage(&p, 5, 256, []run{{256, 259, 0x11, 0x22}})
	putRuns(&p, 1, []run{{300, 301, 0x33, 0}})
	wantHex(t, "the stamp page", p[tableam.PageReserved:stampRunsAt+2*runBytes], "0500000000000000"+"00010000"+"0100"+"0200"+
		"00010000"+"0300"+"0000"+"1100000000000000"+"2200000000000000"+
		"2c010000"+"0100"+"0000"+"3300000000000000"+"0000000000000000")

	f := newTable(t, tiny, sqltype.Int4)
	f.insert(1, 20)
	l := must(f.directory.list(ctx)).segments[0].layout.Load()
	chunk := must(f.storage.Blocks().Read(l.columns[0].chunks[0].ref, nil))
	wantHex(t, "the chunk", chunk, "0d000000"+"01001000020f00000202808008"+"0d000000"+"01000400220300002202808008")
	check(f.storage.Change(nil, func(e tableam.Editor) error {
		check(slot{1, 6, 0x11, tableam.BlockRef{Offset: 0x22, Len: 0x33}, 0x44}.putNew(e))
		p := must(e.Page(directoryFile, 0))
		wantHex(t, "the counter", p[counterAt:slotsAt], "0700000000000000"+"0000000000000000")
		wantHex(t, "the slot", p[slotsAt+slotBytes:][:slotBytes], "0600000000000000"+"1100000000000000"+"2200000000000000"+"33000000"+"44000000")
		return nil
	}))
}

// tampered changes blocks after their checksums have been verified.
type tampered struct {
	tableam.Storage
	at int
}

type tamperedBlocks struct {
	tableam.BlockFile
	at int
}

func (s tampered) Blocks() tableam.BlockFile { return tamperedBlocks{s.Storage.Blocks(), s.at} }

func (b tamperedBlocks) Read(ref tableam.BlockRef, buf []byte) ([]byte, error) {
	buf, err := b.BlockFile.Read(ref, buf)
	if buf[0] != entryFormat {
		buf[b.at] ^= 0x44
	}
	return buf, err
}

func TestCheckFindsDamage(t *testing.T) {
	f := openTable(openStore(t, nil), 1, tiny, schemaOf(sqltype.Int4))
	f.insert(1, 20)
	// Left out are a hint in the header, and bits of the slope that change no value.
	for _, at := range slices.Concat(count(0, 5), count(6, 8), count(17, 5)) {
		damaged := must(New().Open(tampered{f.storage, at}))
		if err := damaged.Check(ctx, f.schema); pgerr.CodeOf(err) != pgerr.DataCorrupted {
			t.Errorf("damage at byte %d gives %v", at, err)
		}
	}
	x := f.store.Begin()
	must(f.Delete(ctx, f.change(x), f.wantKeys(t, count(1, 20))[:3]))
	check(x.Commit())
	check(f.storage.Change(nil, func(e tableam.Editor) error {
		p := must(e.Page(stampFile, 0))
		putRuns(p, 1, []run{runAt(p, 0)})
		return nil
	}))
	if err := f.Check(ctx, f.schema); pgerr.CodeOf(err) != pgerr.DataCorrupted {
		t.Errorf("a row that ends twice gives %v", err)
	}
}
