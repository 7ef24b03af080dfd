package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/skillstate/skillstate/runtime/loop"
)

// The status has said that a request failed, so its body is worth only this much.
const (
	maxErrorBytes = 64 << 10
	maxErrorWait  = time.Second
)

const maxRedirects = 5

// post sends one request, and reads its answer.
func (c *client) post(ctx context.Context, to *url.URL, body []byte) (loop.Reply, error) {
	timeout := cmp.Or(c.Timeout, defaultTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.String(), bytes.NewReader(body))
	if err != nil {
		return loop.Reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
		// Azure wants a resource's key here, but not an Entra token, which is a JWT.
		if c.address.isAzure && strings.Count(c.Key, ".") != 2 {
			request.Header.Set("Api-Key", c.Key)
		}
	}
	broken := func(err error) error {
		if ctx.Err() != nil {
			return cutShort(ctx, timeout)
		} else if withURL := (*url.Error)(nil); errors.As(err, &withURL) {
			err = withURL.Err
		}
		return fmt.Errorf("%s: %w", shown(to), err)
	}
	response, err := (&http.Client{CheckRedirect: stayWithServer}).Do(request)
	if err != nil {
		return loop.Reply{}, broken(err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		defer time.AfterFunc(maxErrorWait, cancel).Stop()
		text, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
		return loop.Reply{}, refusedRequest(to, response, text)
	}
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	if err != nil {
		return loop.Reply{}, broken(err)
	} else if len(text) > maxReplyBytes {
		return loop.Reply{}, fmt.Errorf("the answer of %s is over the limit of %d MiB", shown(to), maxReplyBytes>>20)
	}
	return readCompletion(to, text)
}

// stayWithServer keeps the key and the prompt from anyone whom the user has not named.
// Go itself would give the api-key header to any host, and Authorization to another port.
func stayWithServer(next *http.Request, via []*http.Request) error {
	from, to := via[0].URL, next.URL
	if from.Host == to.Host && (from.Scheme == to.Scheme || to.Scheme == "https") && next.Method == http.MethodPost && len(via) <= maxRedirects {
		return nil
	}
	return fmt.Errorf("it redirects to %s, and the request is not sent there; if that is the right place, make it the base URL", shown(to))
}
