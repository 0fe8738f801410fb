package catalog

// Template is the permanent objects that a catalog had at one time. Any number of catalogs
// can start from it, and share its descriptors until they change them.
type Template struct {
	image *image
	enums []*Type
}

// InitialTemplate returns the objects of a new database.
func InitialTemplate() *Template { return systemImage.catalog(Initial(), nil).Template() }

// Template captures the committed state.
func (c *Catalog) Template() *Template {
	t, temporary := &Template{image: c.latest().image}, map[OID]Object{}
	for it := t.image.objects.Iterator(); !it.Done(); {
		id, o, _ := it.Next()
		if t.image.temporarySchema(o) != nil {
			temporary[id] = nil
		} else if enum, ok := o.(*Type); ok && enum.Kind == Enum {
			t.enums = append(t.enums, enum)
		}
	}
	if len(temporary) > 0 {
		t.image = t.image.with(temporary)
	}
	return t
}

// start returns the first commit of a new catalog. The descriptions of an enum tell each
// other of new labels, which must not pass between catalogs, so those alone are made anew.
func (t *Template) start() *commit {
	if len(t.enums) == 0 {
		return &commit{image: t.image}
	}
	renewed := make(map[OID]Object, len(t.enums))
	for _, enum := range t.enums {
		own := enum.Clone()
		own.latest = nil
		renewed[own.OID] = own
	}
	return &commit{image: t.image.with(renewed)}
}

// NewFrom is like New, for the objects of a template.
func NewFrom(t *Template, newID func() (OID, error)) *Catalog {
	c := &Catalog{newID: newID}
	c.head.Store(t.start())
	return c
}

// ForCopy is like ForDatabase, for the objects of a template.
func (c *Catalog) ForCopy(number OID, t *Template) *Catalog {
	own := NewFrom(t, c.newID)
	own.shared, own.database = c, number
	return own
}

// Own returns the objects of the transaction's database, without the system's.
func (t *Txn) Own() (objects []Object) {
	m := t.image()
	for _, o := range t.Objects() {
		if m.object(o.ID()) != nil && systemImage.object(o.ID()) == nil {
			objects = append(objects, o)
		}
		if r, ok := o.(*Relation); ok && r.Kind == MaterializedView {
			for _, state := range t.States(r.OID) {
				objects = append(objects, state)
			}
		}
	}
	return objects
}
