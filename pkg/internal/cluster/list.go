package cluster

import (
	"context"
	"errors"
	"iter"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// DefaultPageSize is kubectl's.
const DefaultPageSize = 500

// Query narrows a list.
type Query struct {
	// Namespace is empty for all of them.
	Namespace string
	Selector  string
	PageSize  int
}

// List yields a resource's objects, and holds one page of them at a time. It
// ends at the first error.
func (c *Client) List(ctx context.Context, resource Resource, query Query) iter.Seq2[*jsontree.Node, error] {
	// The items of a built-in list do not say what they are.
	typeMeta := []jsontree.Member{
		{Key: "apiVersion", Value: jsontree.NewString(resource.GroupVersion().String())},
		{Key: "kind", Value: jsontree.NewString(resource.Kind)},
	}
	return func(yield func(*jsontree.Node, error) bool) {
		continueToken := ""
		for {
			page, err := c.page(ctx, resource, query, continueToken)
			if resume := resumeToken(err); resume != "" {
				page, err = c.page(ctx, resource, query, resume)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for _, item := range page.Get("items").Items() {
				if !yield(item.With(typeMeta...), nil) {
					return
				}
			}
			continueToken = page.Get("metadata", "continue").Text()
			if continueToken == "" {
				return
			}
		}
	}
}

func (c *Client) page(ctx context.Context, resource Resource, query Query, continueToken string) (*jsontree.Node, error) {
	return retryWhileUnavailable(func() (*jsontree.Node, error) {
		request := resource.address(c.rest.Get(), query.Namespace).
			Param("limit", strconv.Itoa(query.PageSize)).
			Param("labelSelector", query.Selector).
			Param("continue", continueToken)
		return send(ctx, request)
	})
}

// resumeToken returns the token with which a list that has outlived etcd's
// history goes on from the same key, or "" for any other error.
func resumeToken(err error) string {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsResourceExpired(err) {
		return status.ErrStatus.Continue
	}
	return ""
}
