package sysview

import (
	"cmp"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
)

// The ids of the catalogs that rows of other catalogs point into.
const (
	typeCatalog       catalog.OID = 1247
	attributeCatalog  catalog.OID = 1249
	castCatalog       catalog.OID = 2605
	classesCatalog    catalog.OID = 2616
	operatorCatalog   catalog.OID = 2617
	statisticCatalog  catalog.OID = 2619
	familyCatalog     catalog.OID = 2753
	routineCatalog    catalog.OID = 1255
	classCatalog      catalog.OID = 1259
	defaultCatalog    catalog.OID = 2604
	constraintCatalog catalog.OID = 2606
	languageCatalog   catalog.OID = 2612
	schemaCatalog     catalog.OID = 2615
	ruleCatalog       catalog.OID = 2618
	triggerCatalog    catalog.OID = 2620
	extensionCatalog  catalog.OID = 3079
)

// PostgreSQL gives ids to some things that are here only parts of an object. Theirs
// lie in the upper half, and are distinct unless the owners were created a multiple of
// 2^19 objects apart:
//
//	[ 1 : 1 ] [ owner / catalog.IDStep : 19 ] [ part : 12 ]
//
// The parts of a relation are its columns' not-null constraints, from 0, their defaults,
// and its query. Those of a type are its constraints or its labels, and that of a
// trigger the constraint that it may be. An extension is shown as a part of itself,
// because a dump takes whatever has a low id to be built in.
const (
	partBits, ownerBits = 12, 19
	partMark            = 1 << (partBits + ownerBits)

	defaultParts = 1 << (partBits - 1)
	rulePart     = 1<<partBits - 1
)

func partID(owner catalog.OID, part int) catalog.OID {
	return partMark | (owner/catalog.IDStep)<<partBits + catalog.OID(part)
}

// shownID returns the id under which the catalogs list an object.
func shownID(o catalog.Object) catalog.OID {
	if e, ok := o.(*catalog.Extension); ok && e.OID != catalog.PLpgSQLExtension {
		return partID(e.OID, 0)
	}
	return o.ID()
}

// owner returns the object that has an id or that the id is derived from, or nil.
func (s *Source) owner(id catalog.OID) catalog.Object {
	if id < partMark {
		return s.Catalog.Definer(id)
	}
	for o := (id - partMark) >> partBits * catalog.IDStep; o < partMark; o += catalog.IDStep << ownerBits {
		switch found := s.Catalog.Object(o).(type) {
		case relation, *catalog.Type, *catalog.Trigger, *catalog.Extension:
			return found
		}
	}
	return nil
}

// around returns the objects whose rows may have an id as their key.
func (s *Source) around(id catalog.OID) []catalog.Object {
	if o := s.owner(id); o != nil {
		return families([]catalog.Object{o})
	}
	return nil
}

// named returns the objects whose rows may have a name as their key. That of an array
// type is its element's after an underscore.
func (s *Source) named(name string) []catalog.Object {
	found := s.Catalog.Named(name)
	element, isArray := strings.CutPrefix(name, "_")
	if isArray {
		found = append(found, s.Catalog.Named(element)...)
	}
	if e := s.Catalog.Extension(element); e != nil {
		found = append(found, e)
	}
	return families(found)
}

// usersOf returns the objects whose rows may refer to an id, which must have an owner.
func (s *Source) usersOf(id catalog.OID) []catalog.Object {
	o := s.owner(id)
	// The catalog records a use of a schema only for what lies directly in it.
	if _, isSchema := o.(*catalog.Namespace); isSchema {
		return s.Catalog.Objects()
	}
	found := []catalog.Object{o}
	if c, ok := o.(*catalog.Constraint); ok {
		found = append(found, s.relation(c.Table))
	}
	for _, part := range s.Catalog.Dependents(o.ID()) {
		found = append(found, part.Object)
	}
	return families(found)
}

// families adds what belongs to the tables among some objects, and sorts them by id.
func families(objects []catalog.Object) []catalog.Object {
	for _, table := range ofType[relation](nil, objects) {
		for _, x := range table.Indexes {
			objects = append(objects, x)
		}
		for _, c := range table.Constraints {
			objects = append(objects, c)
		}
		for _, t := range table.Triggers {
			objects = append(objects, t)
		}
	}
	slices.SortFunc(objects, func(a, b catalog.Object) int { return cmp.Compare(a.ID(), b.ID()) })
	return slices.CompactFunc(objects, func(a, b catalog.Object) bool { return a.ID() == b.ID() })
}

// catalogOf returns the catalog that lists an object, or zero.
func catalogOf(o catalog.Object) catalog.OID {
	switch o.(type) {
	case relation:
		return classCatalog
	case *catalog.Type:
		return typeCatalog
	case *catalog.Function:
		return routineCatalog
	case *catalog.Constraint:
		return constraintCatalog
	case *catalog.Trigger:
		return triggerCatalog
	case *catalog.Namespace:
		return schemaCatalog
	case *catalog.Extension:
		return extensionCatalog
	}
	return 0
}
