package outline

import (
	"strings"
	"testing"

	"github.com/skillstate/skillstate/internal/ojson"
)

func compared(t *testing.T, before, after string) []Line {
	t.Helper()
	states := make([]*ojson.Object, 2)
	for i, text := range []string{before, after} {
		var err error
		if states[i], err = ojson.ParseObject([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return Compare(states[0], states[1])
}

func joined(lines []Line) string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.String()
	}
	return strings.Join(texts, "|")
}

func TestChanges(t *testing.T) {
	long := strings.Repeat("x", shortItem)
	for name, c := range map[string]struct{ before, after, want string }{
		"only the order of keys":   {`{"a":1,"b":{"c":1,"d":2}}`, `{"b":{"d":2,"c":1},"a":1}`, ""},
		"a number becomes text":    {`{"a":1}`, `{"a":"1"}`, `- a: 1|+ a: "1"`},
		"a space is added":         {`{"a":"x"}`, `{"a":"x "}`, `- a: x|+ a: "x "`},
		"null is not absence":      {`{"a":null}`, `{"b":null}`, "+ b: null|- a: null"},
		"a queue moves on":         {`{"a":["x","y"]}`, `{"a":["y","z"]}`, "  a:|-   • x|+   • z"},
		"a list is emptied":        {`{"a":["x"]}`, `{"a":[]}`, "  a: []|-   • x"},
		"a list becomes a map":     {`{"a":[1]}`, `{"a":{"b":1}}`, "- a:|-   • 1|+ a:|+   b: 1"},
		"a text gains a line":      {`{"a":"x"}`, `{"a":"x\ny"}`, "  a:|+   y"},
		"a text is emptied":        {`{"a":"x\ny"}`, `{"a":""}`, `  a: ""|-   x|-   y`},
		"deep, beside no change":   {`{"a":{"b":{"c":1},"d":{"e":1}}}`, `{"a":{"b":{"c":1},"d":{"e":2}}}`, "  a:|    d:|-     e: 1|+     e: 2"},
		"a small item stays whole": {`{"a":[{"id":1,"ok":false}]}`, `{"a":[{"id":1,"ok":true}]}`, `  a:|-   • {"id":1,"ok":false}|+   • {"id":1,"ok":true}`},
		"a large item is opened":   {`{"a":[0,{"t":"` + long + `","n":1}]}`, `{"a":[0,{"t":"` + long + `","n":2}]}`, "  a:|    #2|-     n: 1|+     n: 2"},
		"text cannot act":          {`{}`, `{"k\n+\u001b":"\u001b[2J\r\u202e"}`, `+ "k\n+\u001b": \u001b[2J\u000d\u202e`},
	} {
		if got := joined(Changes(compared(t, c.before, c.after))); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestAnAbridgedChangeShowsWhereTwoLongTextsDiffer(t *testing.T) {
	same := strings.Repeat("é", 5000)
	kept, isWhole := Abridge(compared(t, `{"a":"`+same+`old`+same+`"}`, `{"a":"`+same+`new`+same+`"}`), 5000)
	if text := joined(kept); isWhole || len([]rune(text)) > 3*longText || !strings.Contains(text, "éoldé") || !strings.Contains(text, "énewé") {
		t.Error(isWhole, text)
	}
}

func TestAbridgeKeepsToItsBudget(t *testing.T) {
	lines := compared(t, `{}`, `{"a":[`+strings.Repeat("1,", 999)+`1]}`)
	if kept, isWhole := Abridge(lines, 10*lineCost); isWhole || len(kept) != 10 {
		t.Error(isWhole, len(kept))
	}
	if kept, isWhole := Abridge(lines[:5], 10*lineCost); !isWhole || len(kept) != 5 {
		t.Error(isWhole, len(kept))
	}
}
