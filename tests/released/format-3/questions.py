def compute(data):
    return {"lyon": (data["centre"] == "Lyon").sum()}
