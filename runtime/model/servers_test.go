package model_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillstate/skillstate/runtime/loop"
	"github.com/skillstate/skillstate/runtime/model"
)

// mock is a server on loopback that keeps its requests.
type mock struct {
	URL  string
	lock sync.Mutex
	seen []request
}

type request struct {
	uri, body string
	header    http.Header
	at        time.Time
}

// serve answers with what handle returns: a status, a space and the body.
func serve(t *testing.T, handle func(w http.ResponseWriter, r request, n int) string) *mock {
	m := &mock{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		got := request{r.RequestURI, string(body), r.Header, time.Now()}
		m.lock.Lock()
		m.seen = append(m.seen, got)
		m.lock.Unlock()
		if answer := handle(w, got, len(m.requests())); answer != "" {
			var status int
			_, _ = fmt.Sscan(answer, &status)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, answer[4:])
		}
	}))
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

func always(t *testing.T, answer string) *mock {
	return serve(t, func(http.ResponseWriter, request, int) string { return answer })
}

func (m *mock) requests() []request {
	m.lock.Lock()
	defer m.lock.Unlock()
	return slices.Clone(m.seen)
}

func (m *mock) model(path string, e model.Endpoint) loop.Model {
	e.Model, e.BaseURL, e.Backoff = "m", m.URL+path, time.Microsecond
	return model.OpenAI(e)
}

func choice(members string) string { return `200 {"choices":[{` + members + `}]}` }

func TestTheShapesOfAReply(t *testing.T) {
	both := loop.Reply{Text: "ab", Reasoning: "r"}
	for answer, want := range map[string]loop.Reply{
		choice(`"message":{"content":"ab","reasoning":"r","refusal":null},"error":null`):                                                                                                     both,
		choice(`"message":{"content":"ab","reasoning":null,"reasoning_content":"r"}`):                                                                                                        both,
		choice(`"message":{"content":null,"reasoning":"r"},"finish_reason":"length"`):                                                                                                        {Reasoning: "r", Truncated: true},
		choice(`"message":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"r"}]},{"type":"text","text":"a"},{"type":"reasoning","text":"no"},{"type":"text","text":"b"}]}`): both,
		"200 \n\n  " + `{"created":1.5,"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":7,"cache_write_tokens":1}}}`:                   {PromptTokens: 9, CompletionTokens: 2, CachedTokens: 7, CacheWriteTokens: 1, Requests: 1},
	} {
		if reply, err := always(t, answer).model("/v1", model.Endpoint{})(t.Context(), "p"); err != nil || reply != want {
			t.Errorf("%s: %+v, %v", answer, reply, err)
		}
	}
}

func TestTheShapesOfAnError(t *testing.T) {
	for _, c := range []struct {
		answer, want string
		requests     int
	}{
		{`400 {"error":{"code":400,"message":"over the context size","type":"exceed_context_size_error"}}`, "400 Bad Request: over the context size", 1},
		{`404 {"error":{"message":"model 'm' not found","type":"not_found_error","param":null,"code":null}}`, "model 'm' not found; check", 1},
		{`400 {"error":"a string"}`, ": a string", 1},
		{`400 {"object":"error","message":"at the top","code":400}`, ": at the top", 1},
		{`401 {"statusCode":401,"error":"Unauthorized","message":"Access denied"}`, "Access denied; check the key", 1},
		{`422 {"detail":[{"loc":["body","model"],"msg":"Field required","input":"THE PROMPT"}]}`, ": body: model: Field required", 1},
		{`400 [{"error":{"message":"in a list"}}]`, ": in a list", 1},
		{`400 {"error":{"code":400,"message":"Provider returned error","metadata":{"raw":"its own words"}}}`, "Provider returned error: its own words", 1},
		{`400 {"error":{"code":"content_filter","message":"The prompt was filtered","innererror":{}}}`, "The prompt was filtered", 1},
		{`400 {"unknown":"shape"}`, `{"unknown":"shape"}`, 1},
		{"403 <h1>\n\x1b[2JForbidden</h1>", "Forbidden</h1>", 1},
		{"400 ", "it gave no reason", 1},
		{`429 {"error":{"message":"no credit","code":"insufficient_quota"}}`, "no credit", 1},
		{`503 {"error":{"code":503,"message":"Loading model"}}`, "Loading model", 5},
		{`200 {"error":{"code":402,"message":"no credit"}}`, "no credit", 1},
		{`200 {"error":{"code":502,"message":"provider down"}}`, "provider down", 5},
		{`200 {"message":{"content":"another API"}}`, "is not a chat completion", 5},
		{choice(`"message":{"content":"half"},"finish_reason":"error","error":{"code":429,"message":"upstream limit"}`), "upstream limit", 5},
		{choice(`"message":{"content":"half"},"finish_reason":"abort"`), "broke off", 5},
		{choice(`"message":{},"finish_reason":"content_filter"`), "content filter", 1},
		{choice(`"message":{"content":null,"refusal":"I cannot."}`), "declined to answer: I cannot.", 1},
		{choice(`"message":{"content":[{"type":"refusal","refusal":"I cannot."}]}`), "declined to answer: I cannot.", 1},
	} {
		server := always(t, c.answer)
		_, err := server.model("/v1?key=SECRET", model.Endpoint{})(t.Context(), "p")
		if got := fmt.Sprint(err); !strings.Contains(got, c.want) || strings.ContainsAny(got, "\x1b\n") || strings.Contains(got, "SECRET") || len(server.requests()) != c.requests {
			t.Errorf("%s: %v, in %d requests", c.answer, err, len(server.requests()))
		}
	}
}

func TestRetryAfter(t *testing.T) {
	const date = "Wed, 21 Oct 2015 07:28:0"
	for name, c := range map[string]struct {
		header http.Header
		wait   time.Duration
		err    string
	}{
		"seconds":      {header: http.Header{"Retry-After": {"0.2"}}, wait: 200 * time.Millisecond},
		"milliseconds": {header: http.Header{"Retry-After-Ms": {"200"}, "Retry-After": {"3600"}}, wait: 200 * time.Millisecond},
		"a date":       {header: http.Header{"Retry-After": {date + "1 GMT"}, "Date": {date + "0 GMT"}}, wait: time.Second},
		"a past date":  {header: http.Header{"Retry-After": {date + "1 GMT"}}},
		"nonsense":     {header: http.Header{"Retry-After": {"NaN"}}},
		"too long":     {header: http.Header{"Retry-After": {"3600"}}, err: "slow down; it asks for a wait of 1h0m0s"},
		"far too long": {header: http.Header{"Retry-After": {"1e30"}}, err: "it asks for a wait"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := serve(t, func(w http.ResponseWriter, _ request, n int) string {
				if n > 1 {
					return good
				}
				for name, value := range c.header {
					w.Header()[name] = value
				}
				return "429 slow down"
			})
			_, err := server.model("/v1", model.Endpoint{})(t.Context(), "p")
			if seen := server.requests(); (err == nil) != (c.err == "") || !strings.Contains(fmt.Sprint(err), c.err) || seen[len(seen)-1].at.Sub(seen[0].at) < c.wait {
				t.Errorf("%v, %v", err, seen)
			}
		})
	}
}

func TestBaseURLs(t *testing.T) {
	const deployment = "/openai/deployments/m/chat/completions?api-version=2024-10-21"
	for _, c := range []struct {
		base, right string
		misses      int
		apiKey      string
	}{
		{"", "/chat/completions", 0, ""},
		{"/", "/v1/chat/completions", 1, ""},
		{"/api", "/api/v1/chat/completions", 1, ""},
		{"/v1/chat/completions/", "/v1/chat/completions", 0, ""},
		{"/a%2Fb/v1?x=1", "/a%2Fb/v1/chat/completions?x=1", 0, ""},
		{deployment, deployment, 0, "key"},
		{"/openai/deployments/m?api-version=2024-10-21", deployment, 0, "key"},
		{"?api-version=2024-10-21", deployment, 0, "key"},
	} {
		server := serve(t, func(_ http.ResponseWriter, r request, _ int) string {
			if r.uri != c.right || r.header.Get("Api-Key") != c.apiKey || r.header.Get("Authorization") != "Bearer key" {
				return "404 404 page not found"
			}
			return good
		})
		ask := server.model(c.base, model.Endpoint{Key: "key"})
		_, first := ask(t.Context(), "p")
		if _, second := ask(t.Context(), "p"); first != nil || second != nil || len(server.requests()) != 2+c.misses {
			t.Errorf("%s: %v, %v", c.base, first, server.requests())
		}
	}
	server := always(t, `404 {"error":{"code":"404","message":"Resource not found"}}`)
	_, err := server.model("/openai/deployments/m", model.Endpoint{Key: "an.entra.token"})(t.Context(), "p")
	if !strings.Contains(fmt.Sprint(err), "?api-version=") || server.requests()[0].header.Get("Api-Key") != "" {
		t.Errorf("%v, %v", err, server.requests())
	}
	_, err = model.OpenAI(model.Endpoint{BaseURL: strings.TrimPrefix(server.URL, "http://")})(t.Context(), "p")
	if !strings.Contains(fmt.Sprint(err), "must be http://") {
		t.Error(err)
	}
}

func TestARedirectTakesTheKeyNowhereElse(t *testing.T) {
	other := always(t, good)
	for to, isFollowed := range map[string]bool{"/moved": true, other.URL + "/v1": false} {
		server := serve(t, func(w http.ResponseWriter, r request, n int) string {
			if n > 1 && r.header.Get("Api-Key") == "key" && strings.Contains(r.body, "the prompt") {
				return good
			}
			w.Header().Set("Location", to)
			return "307 "
		})
		_, err := server.model("?api-version=1", model.Endpoint{Key: "key"})(t.Context(), "the prompt")
		if (err == nil) != isFollowed || (err != nil && !strings.Contains(err.Error(), "redirects to "+to)) || len(other.requests()) > 0 {
			t.Errorf("%s: %v, %v", to, err, other.requests())
		}
	}
}

func TestABodyThatNeverEnds(t *testing.T) {
	for _, c := range []struct {
		status int
		pause  time.Duration
		want   string
	}{{200, 0, "over the limit of 4 MiB"}, {400, 0, "400 Bad Request: more more"}, {400, 300 * time.Millisecond, "400 Bad Request: more more"}} {
		t.Run(fmt.Sprint(c.status, c.pause), func(t *testing.T) {
			t.Parallel()
			server := serve(t, func(w http.ResponseWriter, _ request, _ int) string {
				w.WriteHeader(c.status)
				for err := error(nil); err == nil; time.Sleep(c.pause) {
					_, err = io.WriteString(w, strings.Repeat("more ", 1000))
				}
				return ""
			})
			if _, err := server.model("/v1", model.Endpoint{})(t.Context(), "p"); !strings.Contains(fmt.Sprint(err), c.want) || len(err.Error()) > 1000 {
				t.Error(err)
			}
		})
	}
}

func TestAChatSendsItsTurnsAndItsTemperature(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, request, int) string { return good })
	_, err := model.OpenAIChat(model.Endpoint{Model: "m", BaseURL: server.URL, Temperature: new(0.0)})(t.Context(), []string{"a", "b", "c"})
	const want = `{"messages":[{"content":"a","role":"user"},{"content":"b","role":"assistant"},{"content":"c","role":"user"}],"model":"m","temperature":0}`
	if seen := server.requests(); err != nil || len(seen) != 1 || seen[0].body != want {
		t.Errorf("%v, %v", err, seen)
	}
}

func TestTheReplySchemaAndTheTokenLimit(t *testing.T) {
	const schema = `{"properties":{"z":{},"a":{}}}`
	server := serve(t, func(_ http.ResponseWriter, r request, _ int) string {
		if strings.Contains(r.body, `"max_tokens":9`) {
			return `400 {"error":{"message":"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}`
		}
		return good
	})
	_, err := server.model("/v1", model.Endpoint{ReplySchema: schema, MaxTokens: 9})(t.Context(), "p")
	const want = `{"max_completion_tokens":9,"messages":[{"content":"p","role":"user"}],"model":"m",` +
		`"response_format":{"json_schema":{"name":"reply","schema":` + schema + `},"type":"json_schema"}}`
	if seen := server.requests(); err != nil || len(seen) != 2 || seen[1].body != want || seen[1].header.Get("Authorization") != "" {
		t.Errorf("%v, %v", err, seen)
	}

	for _, c := range []struct {
		with, without string
		isRefused     bool
		requests      int
	}{
		{`400 {"error":{"message":"'response_format' is not supported"}}`, good, true, 1},
		{`500 {"error":{"message":"JSON schema conversion failed"}}`, good, true, 1},
		{`500 {"error":{"message":"failed to load model vocabulary required for format"}}`, good, true, 1},
		{`400 {"error":{"message":"Invalid request"}}`, good, true, 2},
		{"400 the prompt is too long", "400 the prompt is too long", false, 2},
		{"429 too many schemas", good, false, 5},
	} {
		server := serve(t, func(_ http.ResponseWriter, r request, _ int) string {
			if strings.Contains(r.body, "response_format") {
				return c.with
			}
			return c.without
		})
		_, err := server.model("/v1", model.Endpoint{ReplySchema: schema})(t.Context(), "p")
		if err == nil || errors.Is(err, model.ErrSchemaRefused) != c.isRefused || len(server.requests()) != c.requests {
			t.Errorf("%s: %v, in %d requests", c.with, err, len(server.requests()))
		}
	}
}
