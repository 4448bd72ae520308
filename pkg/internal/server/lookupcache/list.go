package lookupcache

import (
	"context"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// pageSize is for the API server's sake. This end holds only one whole object at a time.
const pageSize = 500

// list replaces the watch's objects, once it has them all.
func (f *follower) list(ctx context.Context) error {
	objects := map[objectName][]byte{}
	var page metav1.ListMeta
	for more := true; more; more = page.Continue != "" {
		var err error
		page, err = f.listPage(ctx, page.Continue, objects)
		if err != nil {
			return err
		}
	}
	if page.ResourceVersion == "" {
		return errMalformed
	}
	f.watch.replace(objects)
	f.resourceVersion = page.ResourceVersion
	return nil
}

// listPage adds a page to objects. It may take any time, as long as objects keep coming.
func (f *follower) listPage(ctx context.Context, from string, objects map[objectName][]byte) (metav1.ListMeta, error) {
	ctx, limit := withTimeLimit(ctx, f.watch.timing.stall)
	defer limit.release()
	request := f.watch.requestAll(f.watch.client, metadataOfList).Param("limit", strconv.Itoa(pageSize))
	if from != "" {
		request.Param("continue", from)
	}
	body, err := request.Stream(ctx)
	if err != nil {
		return metav1.ListMeta{}, limit.explain(err)
	}
	defer body.Close()

	add := func(object []byte) error {
		limit.reset(f.watch.timing.stall)
		id, err := identityOf(object)
		if err != nil {
			return err
		}
		objects[id.objectName], err = f.pruner.prune(object)
		return err
	}
	var page metav1.ListMeta
	decoder := jsontext.NewDecoder(body, lenient)
	err = eachMember(decoder, func(key string) error {
		switch key {
		case "metadata":
			return json.UnmarshalDecode(decoder, &page)
		case "items":
			return eachItem(decoder, add)
		default:
			return decoder.SkipValue()
		}
	})
	return page, limit.explain(err)
}

// eachItem reads a list, or the null that stands for an empty one. An item is valid only during the call of read.
func eachItem(decoder *jsontext.Decoder, read func(item []byte) error) error {
	start, err := decoder.ReadToken()
	if err != nil || start.Kind() == 'n' {
		return err
	}
	if start.Kind() != '[' {
		return errMalformed
	}
	for decoder.PeekKind() != ']' {
		item, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		if err := read(item); err != nil {
			return err
		}
	}
	_, err = decoder.ReadToken()
	return err
}
