package bind

import (
	"cmp"
	"slices"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// polymorphism is what the arguments of a call make of the two families of
// polymorphic types. Either type is zero if no typed argument settles it.
type polymorphism struct {
	// element is what anyelement stands for, and compatible anycompatible.
	element, compatible sqltype.Type
	// array is the type given for anyarray, which need not be that of arrays of element.
	array sqltype.Type
}

func inElementFamily(t sqltype.Type) bool {
	switch t.Base {
	case systype.AnyElement.Base, systype.AnyArray.Base, systype.AnyNonArray.Base, systype.AnyEnum.Base:
		return true
	}
	return false
}

func inCompatibleFamily(t sqltype.Type) bool {
	switch t.Base {
	case systype.AnyCompatible.Base, systype.AnyCompatibleArray.Base, systype.AnyCompatibleNonArray.Base:
		return true
	}
	return false
}

// IsPolymorphic reports whether t stands for another type in each call.
func IsPolymorphic(t sqltype.Type) bool { return inElementFamily(t) || inCompatibleFamily(t) }

// standsForOthers reports whether a parameter takes its type from the arguments.
func standsForOthers(t sqltype.Type) bool { return IsPolymorphic(t) || isShapeless(t) }

func isArray(t sqltype.Type) bool { return t.Category == sqltype.Array }

// unmodified drops the modifier of a type, unless that is part of its domain.
func unmodified(t sqltype.Type) sqltype.Type {
	if t.Domain != nil {
		return t
	}
	return bare(t)
}

// deduce reports whether the arguments agree on what the parameters stand for.
func deduce(params, args []sqltype.Type) (p polymorphism, ok bool) {
	var compatible []sqltype.Type
	for i, param := range params {
		arg := args[i]
		if isUnknown(arg) || !IsPolymorphic(param) {
			continue
		}
		if param == systype.AnyArray || param == systype.AnyCompatibleArray {
			if !isArray(arg) {
				return p, false
			}
			if param == systype.AnyArray {
				p.array = bare(arg)
			}
			arg = arg.Elem()
		}
		switch {
		case inCompatibleFamily(param):
			compatible = append(compatible, arg)
		case p.element.Base == nil:
			p.element = unmodified(arg)
		case !sameType(p.element, arg):
			return p, false
		}
	}
	if len(compatible) > 0 {
		if p.compatible, ok = meetingType(compatible); !ok {
			return p, false
		}
	}
	return p, !slices.ContainsFunc(params, p.violates)
}

// violates reports whether a parameter forbids what has been deduced for it.
func (p polymorphism) violates(param sqltype.Type) bool {
	switch param {
	case systype.AnyEnum:
		return p.element.Base == nil || p.element.Category != sqltype.Enum || p.element.Domain != nil
	case systype.AnyNonArray:
		return p.element.Base != nil && isArray(p.element)
	case systype.AnyCompatibleNonArray:
		return p.compatible.Base != nil && isArray(p.compatible)
	}
	return false
}

// substitute returns the type that t stands for.
func (p polymorphism) substitute(t sqltype.Type) (sqltype.Type, *pgerr.Error) {
	actual := p.element
	switch {
	case isAnonymous(t) && slices.ContainsFunc(t.Fields, func(f sqltype.Field) bool { return IsPolymorphic(f.Type) }):
		fields := slices.Clone(t.Fields)
		for i := range fields {
			var err *pgerr.Error
			if fields[i].Type, err = p.substitute(fields[i].Type); err != nil {
				return t, err
			}
		}
		return systype.RecordOf(fields), nil
	case inCompatibleFamily(t):
		actual = cmp.Or(p.compatible, sqltype.Text)
	case !inElementFamily(t):
		return t, nil
	case actual.Base == nil:
		return t, pgerr.New(pgerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	case t == systype.AnyArray && p.array.Base != nil:
		return p.array, nil
	}
	if t == systype.AnyArray || t == systype.AnyCompatibleArray {
		return arrayOf(actual)
	}
	return actual, nil
}

func arrayOf(t sqltype.Type) (sqltype.Type, *pgerr.Error) {
	if array := t.ArrayOf(); array.Base != nil {
		return array, nil
	}
	return t, pgerr.New(pgerr.UndefinedObject, "could not find array type for data type %s", typeLabel(t))
}

// resolve gives a chosen candidate the actual types of its parameters and result.
func resolve(c candidate, args []sqltype.Type) (candidate, error) {
	if c.builtin != nil {
		c.result = c.builtin.Result
	} else {
		c.result = c.user.Returns()
	}
	if !slices.ContainsFunc(c.params, standsForOthers) {
		return c, nil
	}
	p, ok := deduce(c.params, args)
	if !ok {
		return c, pgerr.New(pgerr.DatatypeMismatch, "arguments declared polymorphic are not all alike")
	}
	var err *pgerr.Error
	c.params = slices.Clone(c.params)
	for i, param := range c.params {
		if takesShape(param, args[i]) {
			c.params[i] = bare(args[i])
		} else if c.params[i], err = p.substitute(param); err != nil {
			return c, err
		}
	}
	if c.result, err = p.substitute(c.result); err != nil {
		return c, err
	}
	return c, nil
}
