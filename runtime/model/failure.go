package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/skillstate/skillstate/internal/plain"
)

const maxMessageChars = 500

// failure is an error that a server reported.
type failure struct {
	status                int
	lead, message, advice string
	retryAfter            time.Duration
}

func (f *failure) Error() string {
	return f.lead + ": " + plain.Line(cmp.Or(f.message, "it gave no reason"), maxMessageChars) + f.advice
}

// failureIn is empty if the server reported nothing.
func failureIn(err error) *failure {
	f := &failure{}
	errors.As(err, &f)
	return f
}

func refusedRequest(to *url.URL, response *http.Response, body []byte) *failure {
	f := &failure{status: response.StatusCode, lead: shown(to) + " answered " + response.Status, retryAfter: retryAfter(response.Header)}
	var parsed any
	_ = json.Unmarshal(body, &parsed) // Any other body is its own message.
	f.message = cmp.Or(messageOf(parsed), strings.TrimSpace(string(body)))
	switch {
	case f.status == http.StatusUnauthorized:
		f.advice = "; check the key, which `run` takes from " + keyAdvice
	case f.status == http.StatusNotFound && strings.Contains(to.Path, "/openai/deployments/") && !to.Query().Has("api-version"):
		f.advice = "; end the base URL of an Azure deployment with ?api-version=VERSION"
	case f.status == http.StatusNotFound:
		f.advice = "; check the base URL and the model's name"
	case strings.Contains(string(body), "insufficient_quota"): // OpenAI sends it as 429, but no wait mends it.
		f.status = http.StatusPaymentRequired
	}
	return f
}

// embeddedFailure is an error inside an answer of 200, which OpenRouter sends before its provider has replied.
func embeddedFailure(report any) *failure {
	members, _ := report.(map[string]any)
	status, _ := strconv.Atoi(fmt.Sprint(members["code"]))
	return &failure{status: status, lead: "the server reported an error", message: messageOf(report)}
}

// messageOf finds the words in an error body, in any of the shapes that the tests list.
func messageOf(report any) string {
	var parts []string
	switch report := report.(type) {
	case string:
		return report
	case []any:
		for _, item := range report {
			parts = append(parts, messageOf(item))
		}
	case map[string]any:
		if inner := messageOf(report["error"]); inner != "" && report["message"] == nil {
			return inner
		}
		metadata, _ := report["metadata"].(map[string]any)
		for _, member := range []any{report["loc"], report["message"], report["detail"], report["msg"], metadata["raw"]} {
			parts = append(parts, messageOf(member))
		}
		if code := report["code"]; code != nil && cmp.Or(parts...) == "" {
			return fmt.Sprint("code ", code)
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// retryAfter is the wait that a server asks for, if any.
func retryAfter(header http.Header) time.Duration {
	const year = 365 * 24 * time.Hour // More would overflow.
	in := func(name string, unit time.Duration) time.Duration {
		if n, err := strconv.ParseFloat(header.Get(name), 64); err == nil && n > 0 {
			return time.Duration(min(n*float64(unit), float64(year)))
		}
		return 0
	}
	wait := cmp.Or(in("Retry-After-Ms", time.Millisecond), in("X-Ms-Retry-After-Ms", time.Millisecond), in("Retry-After", time.Second))
	at, err := http.ParseTime(header.Get("Retry-After"))
	if wait > 0 || err != nil {
		return wait
	}
	if now, err := http.ParseTime(header.Get("Date")); err == nil { // The server's clock may not be ours.
		return at.Sub(now)
	}
	return time.Until(at)
}

func isWrongPlace(err error) bool {
	status := failureIn(err).status
	return status == http.StatusNotFound || status == http.StatusMethodNotAllowed || errors.Is(err, errNoCompletion)
}

func mayPass(err error) bool {
	broken := slices.ContainsFunc([]error{errNoCompletion, io.ErrUnexpectedEOF, io.EOF, syscall.ECONNRESET}, func(cause error) bool {
		return errors.Is(err, cause)
	})
	status := failureIn(err).status
	isBusy := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || (status >= 500 && status < 600)
	return (broken || isBusy) && !errors.Is(err, ErrSchemaRefused)
}
