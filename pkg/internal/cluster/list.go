package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
		for next := ""; ; {
			page, err := c.page(ctx, resource, query, next)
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
			if next = page.Get("metadata", "continue").Text(); next == "" {
				return
			}
		}
	}
}

func (c *Client) page(ctx context.Context, resource Resource, query Query, next string) (page *jsontree.Node, err error) {
	err = retryWhileUnavailable(func() error {
		request := resource.address(c.rest.Get(), query.Namespace).Param("limit", strconv.Itoa(query.PageSize))
		page, err = send(ctx, request.Param("labelSelector", query.Selector).Param("continue", next))
		return err
	})
	return page, err
}

// resumeToken returns the token with which a list that has outlived etcd's
// history goes on from the same key, or "" for any other error.
func resumeToken(err error) string {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsResourceExpired(err) {
		return status.ErrStatus.Continue
	}
	return ""
}

// Namespaces gives an engine the cluster's namespaces, and asks for each once.
type Namespaces struct {
	client *Client
	known  map[string]namespace
}

type namespace struct {
	metadata *metav1.ObjectMeta
	err      error
}

// Namespaces returns an empty cache of the cluster's namespaces.
func (c *Client) Namespaces() *Namespaces { return &Namespaces{c, map[string]namespace{}} }

// Metadata implements engine.Namespaces.
func (n *Namespaces) Metadata(ctx context.Context, name string) (*metav1.ObjectMeta, error) {
	found, ok := n.known[name]
	if !ok {
		found.metadata, found.err = n.fetch(ctx, name)
		n.known[name] = found
	}
	return found.metadata, found.err
}

func (n *Namespaces) fetch(ctx context.Context, name string) (*metav1.ObjectMeta, error) {
	resource := Resource{GroupVersionKind: corev1.SchemeGroupVersion.WithKind("Namespace"), Plural: "namespaces"}
	object, err := n.client.get(ctx, Reference{Resource: resource, Name: name})
	if err != nil {
		return nil, err
	}
	var metadata metav1.ObjectMeta
	if err := json.Unmarshal(object.Get("metadata").JSON(), &metadata); err != nil {
		return nil, err
	}
	return &metav1.ObjectMeta{Name: name, Labels: metadata.Labels, Annotations: metadata.Annotations}, nil
}
