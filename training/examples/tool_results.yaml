# Invented sources and claims, written and labelled by a language model.
- question: Where is my order?
  source: |
    {"order_id": "A-77120", "status": "shipped", "carrier": "Pelican Post", "shipped_at": "2026-05-11T14:20:00Z", "estimated_delivery": "2026-05-15", "signature_required": false, "items": [{"name": "Linen apron", "qty": 2, "unit_price": 18.00}, {"name": "Oak spoon", "qty": 1, "unit_price": 6.50}], "currency": "USD"}
  supports:
    - "Your order shipped with Pelican Post on May 11 and should reach you on May 15."
    - "You won't need to sign for the package."
    - "It contains two linen aprons at $18 each and an oak spoon."
  refutes:
    - "Your order is expected to arrive on May 11."
    - "It contains one linen apron and two oak spoons."
  neither:
    - "Your order shipped from the Ohio warehouse on May 11."
    - "You weren't charged for shipping."
- title: get_forecast
  question: What's the weather in Port Averil this weekend?
  source: |
    {"units": "celsius", "days": [{"day": "Saturday", "high": 22, "low": 13, "condition": "sunny", "precipChance": 5, "windKph": 11}, {"day": "Sunday", "high": 16, "low": 10, "condition": "heavy_rain", "precipChance": 90, "windKph": 38}], "alerts": []}
  supports:
    - "Saturday in Port Averil looks sunny with a high of 22°C, while Sunday turns cooler and wet."
    - "Take an umbrella on Sunday, when there's a 90% chance of rain."
    - "There are no weather alerts in effect."
  refutes:
    - "Saturday will be the windier of the two days."
  neither:
    - "A cold front will bring heavy rain on Sunday."
    - "The rain should clear by Monday."
  answers:
    - ["What is Sunday's high?", "22°C.", refutes]
    - ["Which day is warmer?", "Saturday.", supports]
- source: |
    {"flight": "ZV418", "status": "DELAYED", "departure": {"city": "Kelmouth", "scheduled": "09:15", "estimated": "10:05", "terminal": "2", "gate": "B14"}, "arrival": {"city": "Orsova Bay", "scheduled": "11:40", "estimated": "12:20", "terminal": "1", "baggageBelt": null}, "delayReason": null}
  supports:
    - "Flight ZV418 is running 50 minutes late and is now expected to leave Kelmouth at 10:05."
    - "Head to gate B14 in Terminal 2 for departure."
    - "No baggage belt is listed yet."
  refutes:
    - "Flight ZV418 is flying from Orsova Bay to Kelmouth."
    - "Good news, your flight is on time."
  neither:
    - "Because of fog, ZV418 is now expected to leave at 10:05."
    - "Boarding begins at 9:35."
- question: How much money do I have?
  source: |
    {"customer": "Ines Talbrook", "accounts": [{"type": "checking", "last4": "2291", "balance": 1482.17, "available": 1332.17, "overdraft_enabled": false}, {"type": "savings", "last4": "8804", "balance": 9950.00, "available": 9950.00, "apy_percent": 3.4}], "currency": "USD", "as_of": "2026-02-03T08:00:00Z"}
  supports:
    - "You have $1,482.17 in checking, of which $1,332.17 is available to spend."
    - "Your savings account holds just under $10,000 and earns 3.4% APY."
    - "Overdraft is switched off on the account ending in 2291."
  refutes:
    - "Your checking account ending in 8804 has a balance of $1,482.17."
    - "You have more in checking than in savings."
  neither:
    - "Only $1,332.17 is available because of a hotel hold."
    - "Your savings account has no monthly fee."
- title: helpdesk.get_ticket
  source: |
    {"id": 50318, "subject": "Cannot export invoices", "state": "waiting_on_customer", "priority": "high", "requester": {"name": "Dov Arkell"}, "assignee": {"name": "Mirela Stroud", "team": "Billing"}, "created_at": "2026-08-04T10:02:00Z", "resolved_at": null, "sla_breached": false, "comment_count": 4}
  supports:
    - "Ticket 50318 is still unresolved, and support is waiting to hear from the customer."
    - "Mirela Stroud on the Billing team is handling this high-priority invoice export issue."
    - "It was opened on August 4 and hasn't breached its SLA."
  refutes:
    - "Mirela Stroud raised the ticket and Dov Arkell is assigned to it."
    - "The ticket was resolved on August 4."
  neither:
    - "Support is waiting for the customer to send a screenshot."
    - "The ticket will close automatically after seven days."
- question: Find me a Thai place nearby.
  source: |
    {"results": [{"name": "Lantern Basil", "rating": 4.7, "reviewCount": 212, "distanceKm": 1.8, "openNow": false, "delivery": true}, {"name": "Soi Nine", "rating": 4.2, "reviewCount": 640, "distanceKm": 0.4, "openNow": true, "delivery": false}], "total": 2}
  supports:
    - "Soi Nine is only 400 metres away and open now, though it doesn't deliver."
    - "Lantern Basil has the better rating, at 4.7, but it's currently closed."
    - "I found two options, both within 2 km."
  refutes:
    - "Both restaurants offer delivery."
  neither:
    - "Lantern Basil, known for its green curry, is rated 4.7."
    - "Soi Nine doesn't take reservations."
  answers:
    - ["Is Soi Nine open now?", "Yes.", supports]
    - ["Which has more reviews?", "Lantern Basil.", refutes]
- source: |
    {"subscription": {"plan": "Studio", "status": "active", "interval": "year", "amount_cents": 14400, "currency": "eur", "cancel_at_period_end": true, "current_period_end": "2026-10-31", "seats": {"purchased": 5, "used": 3}}, "payment_method": {"type": "card", "last4": "0417"}}
  supports:
    - "Your Studio plan is active for now, but it's set to end on October 31, 2026 rather than renew."
    - "The plan costs €144 a year."
    - "You have two unused seats."
  refutes:
    - "The plan costs €144 a month."
    - "Your subscription is set to renew automatically on October 31."
  neither:
    - "The card on file is a Visa ending in 0417."
    - "Your data will be kept for 30 days after cancellation."
- question: Did my payment go through?
  source: |
    {"success": false, "payment": {"id": "pay_91xk", "amount": 249.99, "currency": "GBP", "merchant": "Harlow Cycles", "captured": false}, "error": {"code": "card_expired", "retryable": false, "suggested_action": "use_different_card"}, "attempted_at": "2026-03-19T17:44:10Z"}
  supports:
    - "Unfortunately, your payment of about £250 to Harlow Cycles failed because the card has expired."
    - "Please use another card, as retrying this one won't help."
    - "The attempt was made on 19 March."
  refutes:
    - "The payment was declined for insufficient funds."
    - "Yes, £249.99 was paid to Harlow Cycles."
  neither:
    - "The payment failed because your card expired in January."
    - "Harlow Cycles will hold your order for 48 hours."
- title: calendar.list_events
  source: |
    {"date": "2026-06-09", "events": [{"title": "Design review", "start": "09:30", "end": "10:30", "location": "Room Alder", "myResponse": "accepted"}, {"title": "Vendor call", "start": "14:00", "end": "14:30", "location": null, "myResponse": "tentative"}, {"title": "Budget sync", "start": "14:15", "end": "15:00", "location": "Room Birch", "myResponse": "needsAction"}]}
  supports:
    - "You have three events on June 9, starting with an hour-long design review in Room Alder."
    - "Note that the vendor call and the budget sync overlap."
    - "You haven't responded to the budget sync yet."
  refutes:
    - "You've accepted all three invitations."
    - "The design review is in Room Birch."
  neither:
    - "The vendor call at 2 pm is on Zoom."
    - "The design review repeats weekly."
- question: Is the Ridgeway jacket in stock in medium?
  source: |
    {"product": "Ridgeway Jacket", "price": 129.0, "list_price": 160.0, "currency": "USD", "variants": [{"size": "S", "in_stock": true, "quantity": 14}, {"size": "M", "in_stock": false, "quantity": 0, "restock_date": "2026-11-20"}, {"size": "L", "in_stock": true, "quantity": 2}]}
  supports:
    - "Medium is sold out at the moment, but more are due on November 20."
    - "Small and large are available, though only two larges remain."
    - "It's marked down from $160 to $129."
  refutes:
    - "There are 14 left in large."
  neither:
    - "The jacket is on sale for $129 until Sunday."
    - "You can pre-order the medium now."
  answers:
    - ["Is medium in stock?", "No.", supports]
    - ["Is small in stock?", "No.", refutes]
    - ["Is the jacket waterproof?", "No.", neither]
- source: |
    {"reservation": {"code": "HX4Q9", "hotel": "The Marlin House", "checkIn": "2026-07-02", "checkOut": "2026-07-06", "room": {"type": "double", "view": "garden"}, "guests": {"adults": 2, "children": 1}, "breakfastIncluded": true, "parkingIncluded": false, "freeCancellationUntil": "2026-06-29"}}
  supports:
    - "You're booked at The Marlin House for four nights from July 2, in a double room overlooking the garden."
    - "Breakfast is part of your booking, but parking isn't."
    - "You can cancel at no charge until June 29."
  refutes:
    - "Parking is part of your booking, but breakfast isn't."
    - "The reservation is for one adult and two children."
  neither:
    - "Check-in on July 2 starts at 3 pm."
    - "The hotel doesn't allow pets."
- title: ci.get_pipeline
  question: Why did my build fail?
  source: |
    {"pipeline": 8841, "branch": "fix/login", "result": "failed", "jobs": [{"name": "lint", "status": "passed", "duration_s": 42}, {"name": "unit-tests", "status": "failed", "duration_s": 305, "failed_tests": 3, "total_tests": 418}, {"name": "deploy", "status": "skipped", "duration_s": null}]}
  supports:
    - "The build failed in the unit tests, where 3 of 418 didn't pass."
    - "Linting was fine, and the deploy job never ran."
    - "The test job took about five minutes."
  refutes:
    - "The failure came from the lint job."
    - "The deploy job completed successfully."
  neither:
    - "Three unit tests failed with timeout errors."
    - "The previous pipeline on `fix/login` passed."
- source: |
    {"tracking_no": "QP5520981", "delivered": false, "events": [{"time": "2026-01-12T07:10", "code": "OUT_FOR_DELIVERY"}, {"time": "2026-01-12T13:35", "code": "ATTEMPT_FAILED", "note": "recipient not home"}, {"time": "2026-01-12T17:50", "code": "READY_FOR_PICKUP", "location": "Fenwick Road depot"}], "hold_until": "2026-01-19"}
  supports:
    - "The courier tried to deliver on January 12, but you weren't home."
    - "You can collect the parcel from the Fenwick Road depot, where it'll be held until January 19."
    - "Your package hasn't been delivered."
  refutes:
    - "Delivery failed because the address was incorrect."
    - "Your parcel was handed to you at 1:35 pm."
  neither:
    - "Bring photo ID to collect it from the Fenwick Road depot."
    - "After January 19 it will be returned to the sender."
- question: I'm a Gold member, so what flights can I get to Verrin?
  source: |
    {"offers": [{"airline": "Aerlo", "depart": "06:40", "durationMin": 135, "stops": 0, "priceUsd": 284, "checkedBags": 1, "refundable": true}, {"airline": "Skyfen", "depart": "11:10", "durationMin": 290, "stops": 1, "priceUsd": 176, "checkedBags": 0, "refundable": false}]}
  supports:
    - "Skyfen is cheaper at $176, but it has a stop and doesn't include a checked bag."
    - "Aerlo's 6:40 am nonstop takes two and a quarter hours and is refundable."
    - "Flying direct costs $108 more."
  refutes:
    - "The cheapest option is also the quickest."
  neither:
    - "You have Gold membership."
    - "The Skyfen flight makes one stop, in Dunmarrow."
  answers:
    - ["How much is the Aerlo flight?", "$176.", refutes]
    - ["Which airline flies nonstop?", "Aerlo.", supports]
- title: home.get_devices
  source: |
    {"devices": [{"name": "Front door", "type": "lock", "locked": true, "battery_pct": 12, "online": true}, {"name": "Hall thermostat", "type": "thermostat", "mode": "heat", "current_f": 66, "target_f": 70, "online": true}, {"name": "Garage camera", "type": "camera", "online": false}]}
  supports:
    - "Your front door is locked, but its battery is down to 12%."
    - "The thermostat reads 66°F and is set to heat to 70°F."
    - "Everything is online except the garage camera."
  refutes:
    - "The thermostat reads 70°F and is set to 66°F."
    - "All three devices are connected."
  neither:
    - "The garage camera has been offline since last night."
    - "The lock takes four AA batteries."
- source: |
    {"return_id": "R-3306", "state": "approved", "item": "Ceramic kettle", "reason": "arrived_damaged", "refund": {"amount": 54.00, "currency": "CAD", "method": "store_credit", "issued": false, "trigger": "on_item_received"}, "return_shipping_fee": 0, "ship_by": "2026-04-28"}
  supports:
    - "Your return of the damaged kettle is approved, and you'll get CA$54 in store credit once it's received."
    - "Sending it back is free, but be sure to ship it by April 28."
    - "The refund hasn't been issued yet."
  refutes:
    - "The CA$54 will go back to your credit card."
    - "You'll have to pay a fee for return shipping."
  neither:
    - "Ship the kettle in its original box by April 28."
    - "The store credit never expires."
- question: How much data have I got left?
  source: |
    {"line": "mobile-02", "planName": "Flex 20", "cycleEnds": "2026-09-24", "data": {"limitGb": 20, "usedGb": 17.5}, "minutes": {"unlimited": true, "used": 312}, "roamingEnabled": false, "overagePolicy": "throttle", "overageFee": null, "addOns": []}
  supports:
    - "You have 2.5 GB of your 20 GB left for the cycle ending September 24."
    - "If you run out, your connection will be slowed."
    - "Your minutes are unlimited, and roaming is off."
  refutes:
    - "You have 17.5 GB left this cycle."
    - "You've used less than half of your data."
  neither:
    - "If you run out, your speed will be cut to 256 kbps."
    - "Most of your data went on video streaming."
- title: docs.search
  source: |
    {"query": "parental leave", "total_hits": 14, "hits": [{"title": "Family Leave Policy", "score": 0.93, "author": "People Ops", "updated": "2026-01-15", "archived": false}, {"title": "Leave FAQ", "score": 0.71, "author": "Tomas Wrenn", "updated": "2022-06-30", "archived": true}], "has_more": true}
  supports:
    - "The best match shown is the Family Leave Policy from People Ops, last updated in January 2026."
    - "There's also a Leave FAQ by Tomas Wrenn, but it has been archived."
    - "The search found 14 results, of which two are shown."
  refutes:
    - "The Leave FAQ is the more recently updated of the two."
  neither:
    - "The Family Leave Policy grants 14 weeks of paid leave."
    - "The FAQ was archived because it was out of date."
  answers:
    - ["Are there more results?", "Yes.", supports]
    - ["Is the Family Leave Policy archived?", "Yes.", refutes]
- source: |
    {"user": {"username": "pkessany", "role": "editor", "emailVerified": true, "mfaEnabled": false, "locked": true, "lockReason": "too_many_failed_logins", "failedAttempts": 6, "unlockAt": "2026-12-01T15:30:00Z", "lastLogin": "2026-11-27T09:12:00Z"}}
  supports:
    - "Your account was locked after six failed sign-in attempts and will unlock at 15:30 UTC on December 1."
    - "Your email is verified, but you don't have multi-factor authentication turned on."
    - "You last signed in on November 27."
  refutes:
    - "Your account is protected by multi-factor authentication."
    - "Your account was locked because your email is unverified."
  neither:
    - "The six failed attempts came from an unfamiliar device."
    - "An administrator can unlock it sooner."
- question: When's the next train to Aldwick?
  source: |
    {"station": "Corby Vale", "departures": [{"time": "17:02", "destination": "Aldwick", "platform": null, "cancelled": true}, {"time": "17:14", "destination": "Thornsea", "platform": "1", "cancelled": false, "delay_min": 6}, {"time": "17:32", "destination": "Aldwick", "platform": "4", "cancelled": false, "delay_min": 0}]}
  supports:
    - "The 17:02 is cancelled, so your next train to Aldwick is the 17:32 from platform 4."
    - "The 17:32 is running on time."
    - "The Thornsea service is six minutes late."
  refutes:
    - "Your next train to Aldwick leaves from platform 1."
    - "Both Aldwick trains are running as normal."
  neither:
    - "The 17:02 was cancelled owing to a staff shortage."
    - "The journey to Aldwick takes 40 minutes."
- title: pharmacy.get_prescriptions
  source: |
    {"prescriptions": [{"drug": "Velotrin", "strength_mg": 20, "status": "ready_for_pickup", "refills_left": 2, "copay_usd": 10}, {"drug": "Daxomel", "strength_mg": 500, "status": "awaiting_prescriber_approval", "refills_left": 0, "copay_usd": null}], "store": {"name": "Elm Street", "closes_at": "21:00"}}
  supports:
    - "Your Velotrin is ready to collect at Elm Street, with a $10 copay."
    - "Daxomel has no refills left and still needs your prescriber's approval."
    - "The pharmacy is open until 9 pm."
  refutes:
    - "Both prescriptions are ready to collect."
    - "Your Velotrin prescription is for 500 mg."
  neither:
    - "Your Daxomel copay will be $10."
    - "Velotrin, taken once daily, has two refills left."
- source: |
    {"symbol": "NRVX", "name": "Norvex Materials", "currency": "USD", "price": 41.80, "previousClose": 44.00, "changePercent": -5.0, "dayRange": {"low": 41.25, "high": 44.30}, "volume": 2980412, "marketOpen": false, "paysDividend": true}
  supports:
    - "Norvex Materials fell 5% to $41.80 from a previous close of $44."
    - "Roughly three million shares changed hands."
    - "The market is closed right now."
  refutes:
    - "Norvex Materials gained 5% to reach $41.80."
  neither:
    - "Norvex Materials fell 5% after weak earnings."
    - "The company pays its dividend quarterly."
  answers:
    - ["What was the day's high?", "$44.30.", supports]
    - ["What was the previous close?", "$41.25.", refutes]
- question: Can I merge my pull request?
  source: |
    {"number": 672, "title": "Add CSV import", "author": "jlindqvar", "draft": false, "mergeable": false, "has_conflicts": false, "checks": "passing", "required_approvals": 2, "reviews": [{"user": "amoreau", "state": "APPROVED"}, {"user": "tbasko", "state": "CHANGES_REQUESTED"}], "additions": 310, "deletions": 24}
  supports:
    - "Not yet: you have one of the two required approvals, and tbasko has asked for changes."
    - "The checks are green and there are no merge conflicts."
    - "The pull request adds 310 lines and removes 24."
  refutes:
    - "It was amoreau who requested changes."
    - "It's blocked by failing checks."
  neither:
    - "tbasko has asked for changes to the error handling."
    - "The pull request targets the main branch."
- title: hr.get_time_off
  source: |
    {"employee": "Ravi Ostrander", "balances": {"vacation_days": 11.5, "sick_days": 6}, "carryover_max_days": 5, "requests": [{"from": "2026-08-10", "to": "2026-08-14", "status": "approved", "approver": "Lena Voss"}, {"from": "2026-12-21", "to": "2026-12-23", "status": "pending", "approver": null}]}
  supports:
    - "You have eleven and a half vacation days and six sick days."
    - "Lena Voss approved your August leave, while your December request is still awaiting a decision."
    - "No more than five days can be carried over."
  refutes:
    - "Your December time off has been approved."
    - "You can carry over up to six days."
  neither:
    - "Up to five days can be carried over, and they expire in March."
    - "You accrue 1.5 vacation days a month."
- source: |
    {"claimId": "CL-20977", "type": "water_damage", "status": "PARTIALLY_APPROVED", "currency": "USD", "lines": [{"item": "flooring", "claimed": 3200, "approved": 3200}, {"item": "laptop", "claimed": 900, "approved": 0, "denialCode": "NO_PROOF_OF_OWNERSHIP"}], "deductible": 500, "payout": 2700, "appealAllowed": true}
  supports:
    - "The flooring was approved in full, but the laptop was denied for lack of proof that you own it."
    - "After the $500 deductible, you'll receive $2,700."
    - "You can appeal the decision."
  refutes:
    - "Your payout will be $3,200."
    - "The decision is final and can't be challenged."
  neither:
    - "You can appeal the decision within 60 days."
    - "The water damage was caused by a burst pipe."
- question: Is my car charged?
  source: |
    {"vehicle": "Tavo E3", "battery": {"level_pct": 64, "range_km": 268, "limit_pct": 80}, "charging": {"plugged_in": true, "active": true, "power_kw": 7.2, "minutes_to_limit": 90}, "doors_locked": false, "climate_on": false, "odometer_km": 18344}
  supports:
    - "It's at 64% and still charging, with about an hour and a half to go until the 80% limit."
    - "You currently have around 270 km of range."
    - "Also, the doors are unlocked."
  refutes:
    - "The car is plugged in but isn't charging."
  neither:
    - "It's charging at 7.2 kW on your home charger."
    - "This session will cost about €4."
  answers:
    - ["Is the climate control on?", "No.", supports]
    - ["What is the battery level?", "80%.", refutes]
    - ["Are the windows closed?", "Yes.", neither]
- title: status.get_summary
  source: |
    {"components": [{"name": "API", "status": "operational"}, {"name": "Dashboard", "status": "degraded_performance"}, {"name": "Email delivery", "status": "major_outage"}], "incident": {"startedAt": "2026-10-07T06:45:00Z", "phase": "investigating", "rootCause": null, "etaResolution": null}}
  supports:
    - "Email delivery has a major outage and the dashboard is degraded, but the API is working normally."
    - "The incident began at 06:45 UTC and is still being investigated."
    - "No estimate for a fix has been given."
  refutes:
    - "The API is suffering a major outage."
    - "The incident has been resolved."
  neither:
    - "Email delivery is down for customers in Europe."
    - "Queued emails won't be lost."
- source: |
    {"member": "Odile Marchetti", "loans": [{"title": "The Salt Orchard", "due": "2026-03-02", "overdue": true, "renewable": false, "fine_usd": 1.75}, {"title": "Maps of Winter", "due": "2026-03-20", "overdue": false, "renewable": true, "fine_usd": 0}], "holds": [{"title": "Small Engines", "queue_position": 3}]}
  supports:
    - "The Salt Orchard is overdue, with a $1.75 fine, and it can't be renewed."
    - "You can renew Maps of Winter, which is due on March 20."
    - "You're third in line for Small Engines."
  refutes:
    - "You have no overdue books."
    - "You currently have Small Engines on loan."
  neither:
    - "The Salt Orchard can't be renewed because someone else has reserved it."
    - "Fines accrue at 25 cents a day."
- question: Can I use the code SPRING15?
  source: |
    {"coupon": {"code": "SPRING15", "percent_off": 15, "min_subtotal": 60.00, "expires": "2026-05-31", "expired": false, "stackable": false}, "cart": {"subtotal": 48.00, "item_count": 3, "currency": "USD"}, "applied": false, "reason": "MIN_SUBTOTAL_NOT_MET"}
  supports:
    - "Not yet, because your $48 cart is below the $60 minimum."
    - "Add another $12 of items to qualify for 15% off."
    - "The code runs until May 31 and can't be combined with other coupons."
  refutes:
    - "The code wasn't applied because it has expired."
    - "The code takes a flat $15 off your order."
  neither:
    - "The code gives 15% off and free shipping."
    - "It's limited to one use per customer."
- source: |
    {"appointment": {"booked": true, "provider": "Dr. Anouk Ferris", "specialty": "dermatology", "start": "2026-02-17T15:45", "durationMinutes": 20, "mode": "video", "previousStart": "2026-02-12T09:00"}, "reminders": {"sms": true, "email": false}, "referralRequired": false}
  supports:
    - "Your dermatology appointment with Dr. Ferris has moved from February 12 to February 17 at 3:45 pm."
    - "It's a 20-minute video visit, and you don't need a referral."
    - "You'll be reminded by text rather than by email."
  refutes:
    - "You'll see Dr. Ferris in person."
  neither:
    - "The appointment was moved to February 17 at the doctor's request."
    - "There's no fee for cancelling."
  answers:
    - ["Will I get a text reminder?", "Yes.", supports]
    - ["What date is the appointment now?", "February 12.", refutes]
