"""Python's calls into native code. `# -> a b` lists all that a line reaches across the border.

A native function is named by its last name, or by the comment `/*name*/` on its first line.
"""

import re
from textwrap import dedent

import pytest

from indexer import Index

MODEL = """
    namespace geo {
    struct Point {
      double norm() const { return 0; }
      Point operator+(const Point& other) const { return other; }
      int x;
    };
    inline bool operator==(const Point& a, const Point& b) { return true; }
    struct Shape {
      virtual double area() const { return 0; } /*Shape.area*/
      void move() {}
    };
    struct Box : Shape {
      Box() {} /*Box0*/
      Box(int side) {} /*Box1*/
      Box(int width, int height) {} /*Box2*/
      double area() const override { return 1; } /*Box.area*/
      void scale(int by) {} /*scale_int*/
      void scale(double by) {} /*scale_double*/
      int at(int i) { return 0; } /*at*/
      int at(int i) const { return 0; } /*at_const*/
      Point corner() const { return {}; }
      std::shared_ptr<Point> shared() const { return {}; }
      int width() const { return 0; }
      void set_width(int width) {}
      static Box unit() { return {}; }
      int size() const { return 0; }
      void run() {}
    };
    inline int add(int a, int b) { return 0; } /*add_int*/
    inline int add(double a) { return 0; } /*add_double*/
    inline void reset() {}
    inline Point make(int x) { return {}; }
    }
"""

PYBIND = {
    "src/model.h": MODEL,
    "src/module.cc": """
        #include <pybind11/pybind11.h>
        #include "model.h"
        namespace py = pybind11;
        using namespace geo;
        void bind_points(py::module_& m);
        template <class C> void add_size(C& cls) { cls.def("__len__", &Box::size); }
        static void add_run(py::class_<Box, Shape>& cls) { cls.def("__call__", &Box::run); }
        template <class T> struct Grid { void fill(T value) {} };
        template <class T> void bind_grid(py::module& m, const std::string& name) {
          using Bound = Grid<T>;
          py::class_<Bound>(m, name.c_str()).def(py::init<>()).def("fill", &Bound::fill);
        }
        PYBIND11_MODULE(_geo, m) {
          bind_grid<int>(m, "IntGrid");
          m.def("add", static_cast<int (*)(int, int)>(&add));
          m.def("add_any", &add, "Adds.", "a"_a, "b"_a = 1);
          m.def("twice", [](int x) { return add(x, x); }); /*twice*/
          m.def("origin", []() { return Point(); }); /*origin*/
          m.attr("clear") = py::cpp_function(&reset);
          auto tools = m.def_submodule("tools");
          tools.def("reset", reset);
          py::class_<Shape>(m, "Shape").def("area", &Shape::area).def("move", &Shape::move);
          py::class_<Box, Shape, std::shared_ptr<Box>> box(m, "Box");
          box.def(py::init<>()).def(py::init<int, int>())
             .def("scale", py::overload_cast<double>(&Box::scale))
             .def("grow", (void (Box::*)(int)) &Box::scale)
             .def("at", py::overload_cast<int>(&Box::at, py::const_))
             .def("corner", &Box::corner)
             .def("shared", &Box::shared)
             .def_property("width", &Box::width, &Box::set_width)
             .def_property_readonly("top", &Box::corner)
             .def_static("unit", &Box::unit);
          add_size(box);
          add_run(box);
          auto more = [](auto& cls) { cls.def("go", &Box::run); };
          more(box);
          bind_points(m);
        }
    """,
    "src/points.cc": """
        #include "model.h"
        namespace py = pybind11;
        static py::class_<geo::Point> declare(py::handle scope) {
          return py::class_<geo::Point>{scope, "Point"};
        }
        void bind_points(py::module_& m) {
          declare(m).def(py::init(&geo::make)).def("norm", &geo::Point::norm)
            .def(py::self + py::self).def(py::self == py::self).def_readwrite("x", &geo::Point::x)
            .def(py::pickle(&geo::Point::norm, &geo::make));
        }
        void never_called(py::module_& m) { m.def("lost", &geo::reset); }
    """,
    "geo/__init__.py": """
        from . import _geo
        from ._geo import Box, add
        from ._geo.tools import *
    """,
    "geo/use.py": """
        import numpy
        import geo
        import geo._geo as native
        from geo import _geo

        def functions(items):
            geo.add(1, 2)  # -> add_int
            native.add_any(1)  # -> add_int add_double
            _geo.twice(1)  # -> twice
            geo._geo.clear()  # -> reset
            native.tools.reset()  # -> reset
            geo.reset()  # -> reset
            native.reset()
            native.lost()
            native.IntGrid().fill(1)  # -> Grid fill
            numpy.add(1, 2)
            map(native.twice, items)  # -> twice

        def objects(box: geo.Box, shape: native.Shape):
            box.scale(2.0)  # -> scale_double
            box.grow(2)  # -> scale_int
            box.at(0)  # -> at_const
            box.move()  # -> move
            shape.area()  # -> Shape.area Box.area
            shape.grow(2)
            box.corner().norm()  # -> corner norm
            box.shared().norm()  # -> shared norm
            geo.Box().corner().move()  # -> Box0 Box2 corner
            native.origin().norm()  # -> origin norm
            geo.Box.unit().go()  # -> unit run
            box.width = 1  # -> set_width
            box.top.norm()  # -> corner norm
            len(box)  # -> size
            box()  # -> run
            for part in box:
                part.move()
            return box.width  # -> width

        def points():
            point = native.Point(points)  # -> make
            point + point  # -> operator+
            point == point  # -> operator==
            point.__getstate__()  # -> norm
            return point.x

        class Crate(geo.Box):
            def move(self):
                super().move()  # -> move
                self.grow(1)  # -> scale_int

        class Store:
            def __init__(self):
                self.crate = Crate()  # -> Box0 Box2
                self.point = native.Point(self)  # -> make

            def fill(self):
                self.crate.move()
                self.crate.scale(1.0)  # -> scale_double
                self.point.norm()  # -> norm
    """,
}

NANOBIND = {
    "model.h": MODEL,
    "module.cpp": """
        #include "model.h"
        #define MODULE_NAME shapes
        namespace nb = nanobind;
        NB_MODULE(MODULE_NAME, module) {
          auto shape = nb::class_<geo::Shape>(module, "Shape").def(nb::init<>());
          shape.def("move", &geo::Shape::move);
          nb::class_<geo::Box>(module, "Box", shape)
            .def(nb::init<long>())
            .def_prop_rw("width", &geo::Box::width, &geo::Box::set_width);
        }
    """,
    "shapes.pyi": """
        class Shape:
            def move(self) -> None: ...
        class Box:
            def __init__(self, side: int) -> None: ...
            @property
            def width(self) -> int: ...
            @width.setter
            def width(self, value: int) -> None: ...
    """,
    "use.py": """
        import shapes
        shapes.Shape().move()  # -> Shape move
        box = shapes.Box(1)  # -> Box1
        box.width  # -> width
        box.width = 2  # -> set_width
        box.move()  # -> move
        class Own(shapes.Box):
            def __init__(self):
                super().__init__(1)  # -> Box1
        Own()
    """,
}

VENDORED = {
    "pybind11/pybind11.h": """
        #define PYBIND11_CONCAT(a, b) a##b
        #define PYBIND11_MODULE(name, variable) \\
          static void PYBIND11_CONCAT(pybind11_init_, name)(::pybind11::module_&); \\
          void PYBIND11_CONCAT(pybind11_init_, name)(::pybind11::module_ & variable)
        namespace pybind11 {
        struct module_ { template <class F> module_& def(const char*, F&& f) { return *this; } };
        using module = module_;
        template <class... A> int init() { return 0; }
        template <class T, class... Options> struct class_ {
          class_(module_& scope, const char* name) {}
          template <class... A> class_& def(A&&... given) { return *this; }
        };
        }
    """,
    "model.h": MODEL,
    "module.cc": """
        #include "pybind11/pybind11.h"
        #include "model.h"
        namespace py = pybind11;
        void more(py::module m) { m.def("make", &geo::make); }
        PYBIND11_MODULE(ext, m) {
          m.def("reset", &geo::reset);
          py::class_<geo::Box>(m, "Box").def(py::init<int>()).def("size", &geo::Box::size);
          more(m);
        }
    """,
    "use.py": """
        from ext import Box, make, reset
        reset()  # -> reset
        make(1)  # -> make
        Box(1).size()  # -> Box1 size
    """,
}

_FUNCTIONS = "".join(
    f"static PyObject *{name}(PyObject *self) {{ return 0; }}\n"
    for name in re.findall(r"\w+", "feed get set init make length item call pack late tick")
)
C_API = {
    "types.c": _FUNCTIONS
    + dedent("""
        static PyMethodDef reader_methods[] = {
            {"feed", (PyCFunction)(void (*)(void))feed, METH_O, NULL},
            {.ml_meth = _PyCFunction_CAST(late), .ml_name = "late"},
            {NULL}
        };
        static PyGetSetDef fields[] = {{"limit", (getter)get, (setter)set}, {NULL}};
        static PyMappingMethods mapping = {length, item, 0};
        PyTypeObject ReaderType = {
            PyVarObject_HEAD_INIT(NULL, 0)
            PACKAGE ".Reader", sizeof(int), 0, 0, 0, 0, 0, 0, 0, 0, 0, &mapping, 0, call,
            0, 0, 0, 0, A | B, "A reader.", 0, 0, 0, 0, 0, 0, reader_methods, 0, fields,
            0, 0, 0, 0, 0, (initproc)init, 0, make,
        };
        static PyTypeObject WriterType = {
            PyVarObject_HEAD_INIT(NULL, 0)
            .tp_name = "Writer",
            .tp_base = &ReaderType,
            .tp_init = (initproc)pack,
        };
        static PyMethodDef clock_methods[] = {{"tick", tick, METH_NOARGS}, {NULL}};
        static PyType_Slot slots[] = {{Py_tp_methods, clock_methods}, {Py_tp_init, init}, {0, 0}};
        static PyType_Spec clock_spec = {"wire._wire.Clock", 0, 0, 0, slots};
        int add_types(PyObject *module) {
            WriterType.tp_new = late;
            PyModule_AddType(module, &WriterType);
            PyObject *timer = PyType_FromModuleAndSpec(module, &clock_spec, NULL);
            return PyModule_AddObjectRef(module, "Timer", timer);
        }
    """),
    "module.c": """
        extern PyTypeObject ReaderType;
        int add_types(PyObject *module);
        static PyObject *version(PyObject *self) { return 0; }
        static PyMethodDef methods[] = {{"version", version, METH_NOARGS}, {NULL}};
        static PyMethodDef unused[] = {{"lost", version, METH_NOARGS}, {NULL}};
        PyMODINIT_FUNC PyInit__wire(void) {
            static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, NAME, NULL, -1, methods};
            PyObject *m = PyModule_Create(&definition);
            PyModule_AddObject(m, "Reader", (PyObject *)&ReaderType);
            add_types(m);
            return m;
        }
    """,
    "phased.cpp": """
        static PyObject *ping(PyObject *self) { return 0; }
        static PyMethodDef methods[] = {{"ping", ping, METH_NOARGS}, {NULL}};
        struct Gauge { static PyType_Spec spec; static PyTypeObject *type; };
        static PyType_Slot gauge_slots[] = {{Py_nb_true_divide, void_cast(ping)}, {0, 0}};
        PyType_Spec Gauge::spec = {"wire.Gauge", 0, 0, 0, gauge_slots};
        void ready() { Gauge::type = type_cast(PyType_FromSpec(&Gauge::spec)); }
        static int run(PyObject *m) {
          owned gauge(object_cast(Gauge::type));
          PyModule_AddObject(m, "Gauge", gauge.get());
          return PyModule_AddFunctions(m, methods);
        }
        static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)run}, {0, NULL}};
        static PyModuleDef definition = {.m_base = PyModuleDef_HEAD_INIT, .m_name = "wire.phased",
                                         .m_slots = slots};
        MODULE_INIT(phased) { return PyModuleDef_Init(&definition); }
    """,
    "wire/__init__.py": "from wire._wire import *",
    "use.py": """
        import wire
        from wire import phased
        wire.version()  # -> version
        wire.lost()
        phased.ping()  # -> ping
        phased.Gauge() / 2  # -> ping
        reader = wire.Reader()  # -> init make
        reader.feed(b"")  # -> feed
        reader.late()  # -> late
        reader.limit = reader.limit  # -> get set
        reader[len(reader)]  # -> item length
        reader()  # -> call
        wire.Writer().feed(b"")  # -> pack late feed
        wire.Timer().tick()  # -> init tick
        wire.Clock().tick()  # -> init tick
    """,
}

ACROSS = """
    SELECT path, line, callee_path, callee_chunk_id, confidence, reason FROM call_edges
    WHERE path GLOB '*.py' AND callee_path NOT GLOB '*.py' AND callee_path NOT GLOB '*.pyi'
"""


@pytest.mark.parametrize("files", [PYBIND, NANOBIND, VENDORED, C_API], ids=list("pnvc"))
def test_what_each_line_reaches(workspace, files):
    assert workspace.index(files).problems == {}
    lines = {path: (workspace.root / path).read_text().split("\n") for path in files}
    expected = {
        (path, number, name)
        for path in files
        for number, line in enumerate(lines[path], 1)
        for name in line.partition("# ->")[2].split()
    }
    found = set()
    for path, line, callee_path, chunk_id, *grade in workspace.rows(ACROSS):
        assert grade == ["probable", "framework"]
        start = int(re.search(r":(\d+)-", chunk_id)[1])
        label = re.search(r"/\*(\S+)\*/", lines[callee_path][start - 1])
        found.add((path, line, label[1] if label else chunk_id.rpartition(":")[2]))
    assert sorted(found ^ expected) == []


def test_a_native_change_reaches_python_tests(workspace):
    test = "import ext\ndef test_reset():\n    ext.reset()\ndef test_other():\n    ext.make(1)\n"
    workspace.index({**VENDORED, "test_ext.py": test})
    workspace.close()
    impact = Index(workspace.root).impact("model.h:geo::reset")
    assert impact.affected_tests == ("test_ext.py::test_reset",)
